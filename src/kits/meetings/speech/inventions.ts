/** How sure Whisper was of a passage. */
export interface Scores {
  /** The probability that nobody spoke. */
  noSpeech?: number | null;
  /** The mean over its tokens. */
  logProbability?: number | null;
}

/** `[Music]`, `(applause)`, `♪`: a description of a sound, or no word at all. */
const NO_WORDS = /^(?:\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|[^\p{L}\p{N}[(*])*$/u;

/** Whisper learnt from subtitled videos, and fills music with their sign-offs. */
const SIGN_OFF =
  /^(?:thanks?(?: you)? for watching\W*$|subtitles by the amara|hãy (?:subscribe|đăng k[ýí]) (?:cho )?kênh .*(?:video|ủng hộ))/iu;

/** Whether Whisper's own figures say that it could hardly make the passage out. */
export function isUnsure({ logProbability }: Scores): boolean {
  return (logProbability ?? 0) < -1;
}

/** Whether this is text that Whisper wrote where nobody spoke. */
export function isInvented(text: string, scores: Scores): boolean {
  const isUnheard = (scores.noSpeech ?? 0) > 0.6 && isUnsure(scores);
  return isUnheard || NO_WORDS.test(text) || SIGN_OFF.test(text.trim().normalize("NFC"));
}
