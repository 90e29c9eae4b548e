import { existsSync } from "node:fs";
import path from "node:path";

const EXTENSIONS = ["ts", "mts", "js", "mjs"];

/** The path of the folder's config file, if it has one. */
export function configFileIn(folder: string): string | undefined {
  return EXTENSIONS.map((extension) => path.resolve(folder, `millrace.config.${extension}`)).find(existsSync);
}
