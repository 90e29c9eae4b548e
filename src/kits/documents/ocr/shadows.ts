import type { Raster } from "../read/source.js";

/** Strokes thinner than this are ink; anything broader is shade. A power of two. */
const WINDOW = 32;

/** Whether a good part of the page is much darker than the rest. */
export function hasShadow({ pixels }: Raster): boolean {
  const stride = Math.max(1, Math.floor(pixels.length / 5003));
  const sample = Uint8Array.from({ length: pixels.length / stride }, (_, index) => pixels[index * stride] ?? 0).sort();
  const percentile = (share: number) => sample[Math.floor(sample.length * share)] ?? 0;
  return percentile(0.2) < 0.75 * percentile(0.9);
}

/**
 * Lights the page evenly, by dividing it by its bare paper. Thresholding copes with soft shade, but takes the hard
 * edge of a hand's or a phone's shadow for a stroke.
 */
export function withoutShadows(page: Raster): Raster {
  const { pixels, width } = page;
  // A morphological closing: the brightest neighbour wipes out the ink, and the darkest puts edges back in place.
  const paper = Uint8Array.from(pixels);
  for (const step of [1, width]) {
    for (let reach = step; reach < WINDOW * step; reach *= 2) {
      for (let at = 0; at < paper.length - reach; at++) paper[at] = Math.max(paper[at] ?? 0, paper[at + reach] ?? 0);
    }
  }
  for (const step of [1, width]) {
    for (let reach = step; reach < WINDOW * step; reach *= 2) {
      for (let at = paper.length - 1; at >= reach; at--) paper[at] = Math.min(paper[at] ?? 0, paper[at - reach] ?? 0);
    }
  }
  // Noise makes the estimate a little too bright, hence 280 and not 255.
  return { ...page, pixels: paper.map((light, at) => Math.min(255, (280 * (pixels[at] ?? 0)) / Math.max(1, light))) };
}
