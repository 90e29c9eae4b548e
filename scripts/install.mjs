import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { readJson, root, runNode, TO_STDERR } from "./project.mjs";

// Each flag undoes a setting that an outer npm may pass down: NODE_ENV=production, `install -g`, `pack --dry-run`.
// No dependency needs an install script, and our own `prepare` would come back here.
const FLAGS = ["--include=dev", "--global=false", "--dry-run=false", "--ignore-scripts", "--no-audit", "--no-fund"];

/** Installs the locked dependencies, unless they are all there. Returns an exit code. */
export function install() {
  if (isInstalled()) return 0;
  console.error("Installing dependencies…");
  const isFresh = !existsSync(path.join(root, "node_modules")) && existsSync(path.join(root, "package-lock.json"));
  const args = [...(isFresh ? ["ci"] : ["install", "--no-save"]), ...FLAGS];
  const npm = process.env.npm_execpath;
  if (npm?.endsWith("npm-cli.js")) return runNode([npm, ...args], TO_STDERR);
  return spawnSync("npm", args, { cwd: root, shell: process.platform === "win32", ...TO_STDERR }).status ?? 1;
}

function isInstalled() {
  const { dependencies, devDependencies } = readJson("package.json");
  const locked = readJson("package-lock.json")?.packages ?? {};
  const direct = Object.keys({ ...dependencies, ...devDependencies }).map((name) => `node_modules/${name}`);
  const required = Object.keys(locked).filter((folder) => folder !== "" && !locked[folder].optional);
  return [...direct, ...required].every((folder) => {
    const installed = readJson(folder, "package.json");
    return installed && installed.version === (locked[folder] ?? installed).version;
  });
}
