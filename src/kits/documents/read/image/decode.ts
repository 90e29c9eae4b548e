import type { Sharp } from "sharp";
import { FileWindow } from "../file-window.js";
import { MAX_RASTER_PIXELS, type MediaType, type Raster, type Source } from "../source.js";
import { toRaster, withImage } from "./sharp.js";
import { tiffPages } from "./tiff.js";

/** Decodes one page of an image file. */
export function decodeImagePage({ path, limits }: Source, mediaType: MediaType, number: number): Promise<Raster> {
  const pages = mediaType === "image/tiff" ? FileWindow.with(path, (file) => tiffPages(file, limits)) : [];
  const { index, pixelAspect } = pages[number - 1] ?? { index: 0, pixelAspect: 1 };
  return withImage(path, index, (image) => decodeUpright(image, pixelAspect));
}

/** Decodes an image upright by its EXIF, on white, with square pixels. */
export async function decodeUpright(image: Sharp, pixelAspect: number): Promise<Raster> {
  const stored = await image.metadata();
  const width = stored.width * Math.max(1, 1 / pixelAspect);
  const height = stored.height * Math.max(1, pixelAspect);
  const scale = Math.min(1, Math.sqrt(MAX_RASTER_PIXELS / (width * height)));
  const sides = [width, height].map((side) => Math.max(1, Math.round(side * scale)));
  const isSideways = (stored.orientation ?? 1) >= 5;
  const [uprightWidth, uprightHeight] = isSideways ? sides.reverse() : sides;
  return toRaster(
    image.autoOrient().flatten({ background: "white" }).resize(uprightWidth, uprightHeight, { fit: "fill" }),
  );
}
