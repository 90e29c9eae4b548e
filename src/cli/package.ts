import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ROOT = new URL("../../", import.meta.url);

/** The path of a file that ships in this package. */
export function packageFile(relative: string): string {
  return fileURLToPath(new URL(relative, ROOT));
}

/** This package's `package.json`. */
export const manifest: {
  name: string;
  version: string;
  description: string;
  engines: { node: string };
  exports: Record<string, string | { default: string }>;
} = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
