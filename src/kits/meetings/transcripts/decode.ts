import { stripVTControlCharacters } from "node:util";
import { guessLanguage } from "./language.js";

/** The Unicode encoding that these first bytes of a file are in, judged by a byte order mark or by their zeros. */
function unicodeOf(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const start = bytes.subarray(0, 512);
  const zerosAt = (parity: number) => start.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (odd > start.length / 4 && even < odd / 4) return "utf-16le";
  return even > start.length / 4 && odd < even / 4 ? "utf-16be" : "utf-8";
}

/** Whether these first bytes of a file are text. */
export function isText(start: Uint8Array): boolean {
  const text = stripVTControlCharacters(new TextDecoder(unicodeOf(start)).decode(start)).replace(/\0+$/, "");
  const controls = text.replace(/[^\p{Cc}\p{Co}]|\s/gu, "").length;
  return controls <= Math.max(1, text.length / 100);
}

/** A text file's content. `guessed` names the code page that was assumed for one that is not in Unicode. */
export function decode(bytes: Uint8Array): { text: string; guessed?: string } {
  const unicode = unicodeOf(bytes);
  const text = new TextDecoder(unicode).decode(bytes);
  const broken = text.replace(/[^\ufffd]/g, "").length;
  const sound = text.replace(/[\p{ASCII}\ufffd]/gu, "").length;
  if (unicode !== "utf-8" || broken <= sound) return { text };

  // As a stream, because Node's short cut for whole buffers takes Windows-1252 for Latin-1.
  const read = (page: string) => new TextDecoder(page).decode(bytes, { stream: true }).normalize("NFC");
  const guessed = guessLanguage(read("windows-1258")) === "vi" ? "windows-1258" : "windows-1252";
  return { text: read(guessed), guessed };
}
