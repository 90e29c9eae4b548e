import { guessLanguage } from "../transcripts/language.js";
import type { Heard, Normalized, Transcribed, Transcript } from "./recording.js";

/** The whole transcript, from a run's data after `transcribe`. */
export function transcriptOf({ recording, transcribe: parts = [] }: Normalized & Transcribed): Transcript {
  const segments = [recording, ...parts].flatMap((source) => source.segments);
  const warnings = [recording, ...parts].flatMap((source) => source.warnings);
  if (segments.length === 0) warnings.push("No speech was found in the recording.");
  const language = recording.language ?? commonestLanguage(parts) ?? guessLanguage(textOf(segments));
  return { language, segments, warnings: [...new Set(warnings)] };
}

function commonestLanguage(parts: readonly Heard[]): string | undefined {
  const lengths = new Map<string, number>();
  for (const { language, segments } of parts) {
    if (language && segments.length > 0) lengths.set(language, (lengths.get(language) ?? 0) + textOf(segments).length);
  }
  return [...lengths].sort(([, a], [, b]) => b - a)[0]?.[0];
}

function textOf(segments: Transcript["segments"]): string {
  return segments.map(({ text }) => text).join(" ");
}
