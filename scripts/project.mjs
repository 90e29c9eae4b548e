import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout's folder. */
export const root = fileURLToPath(new URL("..", import.meta.url));

/** A JSON file of the checkout, or nothing if it is missing. */
export function readJson(...parts) {
  try {
    return JSON.parse(readFileSync(path.join(root, ...parts), "utf8"));
  } catch (error) {
    if (error.code === "ENOENT") return undefined;
    throw error;
  }
}

/** The script behind an installed package's command. Running it with Node needs no shell, on any system. */
export function binOf(name, command = name) {
  return path.join(root, "node_modules", name, readJson("node_modules", name, "package.json").bin[command]);
}

/** Runs a script with this Node in the checkout, and returns its exit code. */
export function runNode(args, options = {}) {
  const { status, error } = spawnSync(process.execPath, args, { cwd: root, stdio: "inherit", ...options });
  if (error) throw error;
  return status ?? 1;
}

/** Spawn options that keep standard output free, for `npm pack --json` and the like. */
export const TO_STDERR = { stdio: ["ignore", 2, 2] };
