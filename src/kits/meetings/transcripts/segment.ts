/** One stretch of a transcript: a cue, a line, or a sentence that a speech model heard. */
export type Segment = {
  /** Seconds from the start of the meeting, or null where the transcript gives no times. */
  start: number | null;
  end: number | null;
  /** As the transcript names them. Speech models seldom tell. */
  speaker: string | null;
  /** In NFC, on one line, and never empty. */
  text: string;
};

/** Text as a segment holds it: in NFC, on one line, and without control or invisible characters. */
export function tidy(text: string): string {
  return text
    .replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .normalize("NFC");
}

/** Seconds, to the millisecond. */
export function rounded(seconds: number): number {
  return Math.round(seconds * 1000) / 1000;
}
