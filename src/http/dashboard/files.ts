import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { Problem } from "../problem.js";

const FOLDER = fileURLToPath(new URL("../../../dist/dashboard/", import.meta.url));

const MEDIA_TYPES: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** A script, a style sheet or an icon. Its name holds a hash of its content. */
export interface Asset {
  mediaType: string;
  plain: Buffer;
  gzipped: Buffer;
}

/** The built dashboard. */
export interface Files {
  shell: string;
  /** By name. A request can only pick from these, so no URL ever becomes a path on disk. */
  assets: ReadonlyMap<string, Asset>;
}

/** Reads the whole dashboard, so that an upgrade on disk cannot part a running server's page from its scripts. */
export async function readFiles(): Promise<Files> {
  try {
    const names = await readdir(path.join(FOLDER, "assets"));
    const assets = await Promise.all(names.map(async (name) => [name, await readAsset(name)] as const));
    return { shell: await readFile(path.join(FOLDER, "index.html"), "utf8"), assets: new Map(assets) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new Problem(404, "not-found", "The dashboard has not been built. Run `npm run build`.");
  }
}

async function readAsset(name: string): Promise<Asset> {
  const plain = await readFile(path.join(FOLDER, "assets", name));
  const mediaType = MEDIA_TYPES[path.extname(name)] ?? "text/plain; charset=utf-8";
  return { mediaType, plain, gzipped: await promisify(gzip)(plain) };
}
