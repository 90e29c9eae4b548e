const LINE_BREAKS = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
const INVISIBLE = /(?![\t\n])[\p{Cc}\u00ad\u200b\u2060\ufeff\ufffe\uffff]/gu;
const ODD_SPACES = /[\u00a0\u2000-\u200a\u202f]/g;
const LIGATURES = /[\ufb00-\ufb06]/g;
const LONE_SURROGATES = /\p{Cs}/gu;

/** Turns what a reader found into plain NFC text, with `\n` line ends and no control characters. */
export function cleanText(raw: string): string {
  return raw
    .replace(LONE_SURROGATES, "\ufffd")
    .replace(LINE_BREAKS, "\n")
    .replace(INVISIBLE, "")
    .replace(ODD_SPACES, " ")
    .replace(LIGATURES, (ligature) => ligature.normalize("NFKC"))
    .normalize("NFC")
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** Replaces the characters that a text column cannot hold: NUL and lone surrogates. */
export function storable(text: string): string {
  return text.replace(LONE_SURROGATES, "\ufffd").replaceAll("\0", "\ufffd");
}
