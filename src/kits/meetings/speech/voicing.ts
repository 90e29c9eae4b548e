import { FRAME } from "./loudness.js";
import { RATE } from "./wav.js";

/** Pitch is sought at a quarter of the rate, which keeps a voice's lower harmonics. */
const STRIDE = 4;
const WIDTH = (2 * FRAME) / STRIDE;
const SHORTEST_PERIOD = Math.floor(RATE / STRIDE / 450);
const LONGEST_PERIOD = Math.ceil(RATE / STRIDE / 65);

/** Noise of any colour stays below this likeness to itself one period later. */
const VOICED = 0.5;
/** A tone, a beep or a held note is more like itself than any voice. */
const TONE = 0.985;
/** A vowel lasts for this many frames at least. Noise has a pitch only now and then, by chance. */
const VOWEL_FRAMES = 4;
const SMALLEST_SHARE_OF_VOWELS = 0.1;

/** A long burst is judged this many frames at a time, so that a few words amid much noise still count. */
const TRIAL_FRAMES = 150;

/** Whether a voice sounds in these frames: they have a pitch, as noise and knocks do not, and are not mere tones. */
export function hasVoice(samples: Int16Array, frames: readonly number[]): boolean {
  for (let first = 0; first < frames.length; first += TRIAL_FRAMES) {
    const from = Math.max(0, Math.min(first, frames.length - TRIAL_FRAMES));
    if (hasVowels(samples, frames.slice(from, from + TRIAL_FRAMES))) return true;
  }
  return false;
}

function hasVowels(samples: Int16Array, frames: readonly number[]): boolean {
  let [streak, inVowels, tones] = [0, 0, 0];
  for (const [index, frame] of frames.entries()) {
    const likeness = periodicity(samples, frame * FRAME);
    if (likeness > TONE) tones++;
    if (frames[index - 1] !== frame - 1) streak = 0;
    streak = likeness > VOICED && likeness <= TONE ? streak + 1 : 0;
    if (streak >= VOWEL_FRAMES) inVowels += streak === VOWEL_FRAMES ? VOWEL_FRAMES : 1;
  }
  return inVowels >= SMALLEST_SHARE_OF_VOWELS * frames.length && inVowels > tones;
}

/** How like itself the sound at `start` is one period later, at the best period that a voice can have. At most 1. */
function periodicity(samples: Int16Array, start: number): number {
  const signal = slopes(samples, start, WIDTH + LONGEST_PERIOD + 1);
  const power = productAt(signal, 0, 0);
  let laterPower = productAt(signal, SHORTEST_PERIOD, SHORTEST_PERIOD);
  let best = 0;
  for (let period = SHORTEST_PERIOD; period <= LONGEST_PERIOD; period++) {
    best = Math.max(best, productAt(signal, 0, period) / (Math.sqrt(power * laterPower) || 1));
    laterPower += (signal[period + WIDTH] as number) ** 2 - (signal[period] as number) ** 2;
  }
  return best;
}

function productAt(signal: Float64Array, first: number, second: number): number {
  let sum = 0;
  for (let index = 0; index < WIDTH; index++)
    sum += (signal[first + index] as number) * (signal[second + index] as number);
  return sum;
}

/** The samples at the lower rate, as differences. Rumble would otherwise be like itself at every short period. */
function slopes(samples: Int16Array, start: number, length: number): Float64Array {
  const signal = new Float64Array(length);
  let previous = 0;
  for (let index = -1; index < length; index++) {
    let sum = 0;
    for (let offset = 0; offset < 2 * STRIDE; offset++) sum += samples[start + (index + 1) * STRIDE + offset] ?? 0;
    if (index >= 0) signal[index] = sum - previous;
    previous = sum;
  }
  return signal;
}
