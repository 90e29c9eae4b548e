import { stripVTControlCharacters } from "node:util";
import { hasCues, readCues } from "./cues.js";
import { decode } from "./decode.js";
import { readPlainText } from "./plain-text.js";
import { type Segment, tidy } from "./segment.js";

/** Reads a ready transcript. Its content says whether it is VTT, SRT or plain text, whatever it is named. */
export function readTranscript(bytes: Uint8Array): { segments: Segment[]; warnings: string[] } {
  const { text, guessed } = decode(bytes);
  // whisper.cpp can colour its output, and people save that from the terminal.
  const lines = stripVTControlCharacters(text)
    .split(/\r{0,2}\n|[\r\v\f\u0085\u2028\u2029]/)
    .map(tidy);
  const segments = hasCues(lines) ? readCues(lines) : readPlainText(lines);
  const advice = "If its accents look wrong, save it as UTF-8.";
  const warnings = guessed ? [`The transcript is not in Unicode, and was read as ${guessed}. ${advice}`] : [];
  return { segments, warnings };
}
