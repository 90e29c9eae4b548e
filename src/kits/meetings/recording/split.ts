import { findSpeech } from "../speech/find-speech.js";
import { lastPause } from "../speech/loudness.js";
import { RATE } from "../speech/wav.js";

/** What became of one stretch of a recording. */
export interface Stretch {
  /** The seconds of the recording that have now been dealt with. */
  reached: number;
  /** Its speech, without the silence around it. The samples are overwritten once the next stretch is asked for. */
  speech?: { start: number; end: number; samples: Int16Array };
}

/** Cuts raw audio at pauses into stretches of at most `longestSeconds`. It holds only one in memory. */
export async function* split(audio: AsyncIterable<Uint8Array>, longestSeconds: number): AsyncGenerator<Stretch> {
  const samples = new Int16Array(Math.floor(longestSeconds * RATE));
  const bytes = new Uint8Array(samples.buffer);
  let filledBytes = 0;
  let passed = 0;

  function stretchTo(cut: number): Stretch {
    const spans = findSpeech(samples.subarray(0, cut));
    const [first, last] = [spans[0], spans.at(-1)];
    const speech = first &&
      last && {
        start: (passed + first.start) / RATE,
        end: (passed + last.end) / RATE,
        samples: samples.subarray(first.start, last.end),
      };
    return { reached: (passed + cut) / RATE, speech };
  }

  for await (let chunk of audio) {
    while (filledBytes + chunk.length > bytes.length) {
      const room = bytes.length - filledBytes;
      bytes.set(chunk.subarray(0, room), filledBytes);
      chunk = chunk.subarray(room);
      const cut = lastPause(samples);
      yield stretchTo(cut);
      samples.copyWithin(0, cut);
      filledBytes = bytes.length - 2 * cut;
      passed += cut;
    }
    bytes.set(chunk, filledBytes);
    filledBytes += chunk.length;
  }
  yield stretchTo(Math.floor(filledBytes / 2));
}
