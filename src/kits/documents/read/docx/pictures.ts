import type { SaxesTagNS } from "saxes";
import { attribute } from "./archive.js";

/** A picture as a document shows it. */
export interface Picture {
  /** The id of the relationship that leads to its file. */
  readonly id: string;
  /** The share of an A4 page that it covers. */
  readonly cover: number;
}

const A4_SQUARE_POINTS = 595 * 842;
const EMU_PER_POINT = 12_700;
const POINTS_PER_UNIT: Record<string, number> = { pt: 1, px: 0.75, in: 72, cm: 72 / 2.54, mm: 72 / 25.4 };

/** Collects a part's pictures, in order: drawings, and the shapes that older versions of Word write. */
export class Pictures {
  readonly found: Picture[] = [];
  /** In square points. A frame's size comes before the picture in it. */
  #area = 0;

  open(tag: SaxesTagNS): void {
    if (tag.local === "extent") {
      this.#area = (Number(attribute(tag, "cx")) * Number(attribute(tag, "cy"))) / EMU_PER_POINT ** 2;
    } else if (tag.local === "shape") {
      const style = attribute(tag, "style") ?? "";
      this.#area = pointsIn(style, "width") * pointsIn(style, "height");
    } else if (tag.local === "blip" || tag.local === "imagedata") {
      const id = attribute(tag, "embed") ?? attribute(tag, "id");
      if (id) this.found.push({ id, cover: this.#area / A4_SQUARE_POINTS });
    }
  }
}

function pointsIn(style: string, property: string): number {
  const [, length, unit = ""] = new RegExp(String.raw`(?:^|;)\s*${property}:\s*([\d.]+)([a-z]+)`).exec(style) ?? [];
  return Number(length ?? 0) * (POINTS_PER_UNIT[unit] ?? 0);
}
