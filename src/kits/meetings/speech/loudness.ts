import { RATE } from "./wav.js";

/** Samples in a frame: 20 ms. */
export const FRAME = RATE / 50;

/** A pause between words is at least this many frames long. */
const PAUSE_FRAMES = 15;

/** Each frame's power, from 0 to 1, in the band that carries a voice: rumble, hum and hiss count for little. */
export function powerOfFrames(samples: Int16Array): Float64Array {
  const powers = new Float64Array(Math.floor(samples.length / FRAME));
  let slow = samples[0] ?? 0;
  let slower = 0;
  let smooth = 0;
  for (let frame = 0; frame < powers.length; frame++) {
    let sum = 0;
    for (let index = frame * FRAME; index < (frame + 1) * FRAME; index++) {
      const sample = samples[index] as number;
      slow += 0.06 * (sample - slow);
      slower += 0.06 * (sample - slow - slower);
      smooth += 0.45 * (sample - slow - slower - smooth);
      sum += smooth * smooth;
    }
    powers[frame] = sum / FRAME / 2 ** 30;
  }
  return powers;
}

/** Where to cut so as not to split a word: the middle of the quietest moment in the last third of the samples. */
export function lastPause(samples: Int16Array): number {
  const from = Math.floor((samples.length * 2) / 3);
  const powers = powerOfFrames(samples.subarray(from));
  let best = { frame: 0, power: Number.POSITIVE_INFINITY };
  for (let frame = 0; frame + PAUSE_FRAMES <= powers.length; frame++) {
    const power = powers.subarray(frame, frame + PAUSE_FRAMES).reduce((sum, each) => sum + each);
    if (power <= best.power) best = { frame, power };
  }
  return from + Math.round((best.frame + PAUSE_FRAMES / 2) * FRAME);
}
