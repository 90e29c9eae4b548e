import { FRAME, lastPause, powerOfFrames } from "./loudness.js";
import { hasVoice } from "./voicing.js";
import { RATE } from "./wav.js";

/** A stretch of audio, in samples. */
export interface Span {
  start: number;
  end: number;
}

/** Speech rises and falls with its syllables. This much over the quietest moment nearby is 4.5 dB. */
const RISE = 2.8;
/** -85 dB of full scale. */
const INAUDIBLE = 3e-9;
const NEARBY_FRAMES = 50;
const LONGEST_GAP_FRAMES = 25;

/** Soft sounds at either end of a phrase may have been missed. */
const MARGIN = 0.6 * RATE;
const SHORTEST_SILENCE = 2 * RATE;

/** Beyond so long a silence, Whisper's times drift. */
const LONGEST_SILENCE_WITHIN = 4 * RATE;

/**
 * The stretches in which someone speaks, with a margin. Whisper invents sentences for silence and noise, so it must not
 * hear the rest. In doubt a sound counts as speech: music does.
 */
export function findSpeech(samples: Int16Array): Span[] {
  const spans: Span[] = [];
  for (const frames of burstsIn(samples)) {
    if (!hasVoice(samples, frames)) continue;
    const start = Math.max(0, (frames[0] ?? 0) * FRAME - MARGIN);
    const end = Math.min(samples.length, ((frames.at(-1) ?? 0) + 1) * FRAME + MARGIN);
    const last = spans.at(-1);
    if (last && start - last.end < SHORTEST_SILENCE) last.end = end;
    else spans.push({ start, end });
  }
  return spans;
}

/** The speech, in stretches of at most `longest` samples that begin and end at pauses. */
export function speechWindows(samples: Int16Array, longest: number): Span[] {
  const windows: Span[] = [];
  for (let { start, end } of findSpeech(samples)) {
    const last = windows.at(-1);
    if (last && end - last.start <= longest && start - last.end <= LONGEST_SILENCE_WITHIN) {
      last.end = end;
      continue;
    }
    while (end - start > longest) {
      // The cut leaves enough behind it to be worth hearing.
      const cut = start + lastPause(samples.subarray(start, Math.min(start + longest, end - SHORTEST_SILENCE)));
      windows.push({ start, end: cut });
      start = cut;
    }
    windows.push({ start, end });
  }
  return windows;
}

/** The frames that stand out from their surroundings, in groups that are close together. */
function burstsIn(samples: Int16Array): number[][] {
  const powers = powerOfFrames(samples);
  const steadied = powers.map(
    (power, frame) => ((powers[frame - 1] ?? power) + power + (powers[frame + 1] ?? power)) / 3,
  );
  const bursts: number[][] = [];
  for (const [frame, power] of steadied.entries()) {
    if (power < INAUDIBLE) continue;
    if (power < RISE * quietestNear(steadied, frame)) continue;
    const last = bursts.at(-1);
    if (last && frame - (last.at(-1) ?? 0) <= LONGEST_GAP_FRAMES) last.push(frame);
    else bursts.push([frame]);
  }
  return bursts;
}

function quietestNear(powers: Float64Array, frame: number): number {
  const end = Math.min(powers.length, frame + NEARBY_FRAMES);
  let quietest = 1;
  for (let other = Math.max(0, frame - NEARBY_FRAMES); other < end; other++) {
    quietest = Math.min(quietest, powers[other] as number);
  }
  return quietest;
}
