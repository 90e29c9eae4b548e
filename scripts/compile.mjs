import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { bundle } from "./bundle.mjs";
import { binOf, readJson, root, runNode, TO_STDERR } from "./project.mjs";

/** Compiles `src/` and the dashboard aside, and then brings `dist/` into line with them. Returns an exit code. */
export async function compile() {
  const fresh = fs.mkdtempSync(path.join(tmpdir(), "millrace-build-"));
  try {
    const status = runNode([binOf("typescript", "tsc"), "--outDir", fresh], TO_STDERR);
    if (fs.readdirSync(fresh).length === 0) return status || 1;
    const bundled = await bundle(path.join(fresh, "dashboard"));
    mirror(fresh, path.join(root, "dist"));
    for (const bin of Object.values(readJson("package.json").bin)) fs.chmodSync(path.join(root, bin), 0o755);
    return status || bundled;
  } finally {
    fs.rmSync(fresh, { recursive: true, force: true });
  }
}

/** Makes `target` a copy of `source`. A server that runs from it never finds a file missing or half-written. */
export function mirror(source, target) {
  fs.mkdirSync(target, { recursive: true });
  const stale = new Set(fs.readdirSync(target));
  for (const entry of fs.readdirSync(source, { withFileTypes: true })) {
    stale.delete(entry.name);
    (entry.isDirectory() ? mirror : replace)(path.join(source, entry.name), path.join(target, entry.name));
  }
  for (const name of stale) fs.rmSync(path.join(target, name), { recursive: true, force: true });
}

function replace(source, target) {
  const content = fs.readFileSync(source);
  if (fs.existsSync(target) && content.equals(fs.readFileSync(target))) return;
  const draft = `${target}.${process.pid}.tmp`;
  fs.writeFileSync(draft, content);
  fs.renameSync(draft, target);
}
