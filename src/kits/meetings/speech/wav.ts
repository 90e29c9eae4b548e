/** Samples a second. Whisper takes nothing else, and all audio here is mono, of 16 bits. */
export const RATE = 16_000;

const HEADER_BYTES = 44;

/** The samples as a WAV file. */
export function toWav(samples: Int16Array): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.write("RIFF____WAVEfmt ");
  header.writeUInt32LE(HEADER_BYTES - 8 + samples.byteLength, 4);
  header.writeUInt32LE(16, 16); // the size of the format
  header.writeUInt16LE(1, 20); // PCM
  header.writeUInt16LE(1, 22); // channels
  header.writeUInt32LE(RATE, 24);
  header.writeUInt32LE(RATE * 2, 28); // bytes a second
  header.writeUInt16LE(2, 32); // bytes a sample
  header.writeUInt16LE(16, 34); // bits a sample
  header.write("data", 36);
  header.writeUInt32LE(samples.byteLength, 40);
  return Buffer.concat([header, new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength)]);
}

/** The samples of a file that `toWav` wrote. */
export function samplesOf(wav: Uint8Array): Int16Array {
  const aligned = wav.byteOffset % 2 === 0 ? wav : new Uint8Array(wav);
  return new Int16Array(aligned.buffer, aligned.byteOffset + HEADER_BYTES, (wav.length - HEADER_BYTES) >> 1);
}
