import { RATE } from "./wav.js";

const BLOCK = RATE / 10;
const NEARBY_BLOCKS = 4;
/** -20 dB of full scale. */
const TARGET = 3277;
const MOST_GAIN = 100;

/** Turns quiet passages up, in place. Whisper garbles a far voice that follows a near one. */
export function level(samples: Int16Array): Int16Array {
  const loudness = Float64Array.from({ length: Math.ceil(samples.length / BLOCK) }, (_, block) =>
    rootMeanSquare(samples.subarray(block * BLOCK, (block + 1) * BLOCK)),
  );
  const gains = loudness.map((_, block) => {
    const loudest = Math.max(...loudness.subarray(Math.max(0, block - NEARBY_BLOCKS), block + NEARBY_BLOCKS + 1));
    return Math.min(Math.max(TARGET / loudest, 1), MOST_GAIN);
  });
  for (const [block, gain] of gains.entries()) {
    amplify(samples.subarray(block * BLOCK, (block + 1) * BLOCK), gain, gains[block + 1] ?? gain);
  }
  return samples;
}

function rootMeanSquare(samples: Int16Array): number {
  let sum = 0;
  for (let index = 0; index < samples.length; index++) sum += (samples[index] as number) ** 2;
  return Math.sqrt(sum / samples.length);
}

/** The gain glides, since a jump would click. */
function amplify(samples: Int16Array, from: number, to: number): void {
  for (let index = 0; index < samples.length; index++) {
    const louder = (samples[index] as number) * (from + ((to - from) * index) / BLOCK);
    samples[index] = Math.min(Math.max(louder, -32_768), 32_767);
  }
}
