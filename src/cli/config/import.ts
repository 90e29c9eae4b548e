import { readFileSync } from "node:fs";
import { createRequire, register } from "node:module";
import path from "node:path";
import { createJiti } from "jiti";
import { encodingOf } from "../json-argument.js";
import { manifest, packageFile } from "../package.js";

const require = createRequire(import.meta.url);

/**
 * The default export of a user's TypeScript or JavaScript file. In it and in all that it imports, `millrace` is the
 * copy that is running, or else `instanceof` would not know a `Rejection`. `zod` is theirs if they have one.
 */
export async function importDefault(file: string): Promise<unknown> {
  const own = ownModules();
  const theirs = resolveFrom(file, manifest.name);
  const hasOtherCopy = theirs !== undefined && theirs !== own[manifest.name];
  // jiti hands plain ES modules to Node, which would find the other copy.
  if (hasOtherCopy) register("./resolve-hook.js", { parentURL: import.meta.url, data: own });

  const jiti = createJiti(file, {
    fsCache: false,
    virtualModules: onDemand(own),
    alias: resolveFrom(file, "zod") ? {} : { zod: path.dirname(require.resolve("zod/package.json")) },
  });
  const bytes = readFileSync(file);
  const encoding = encodingOf(bytes);
  const source = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  const forceTranspile = hasOtherCopy || encoding !== "utf-8" || undefined;
  const exported = Object(await jiti.evalModule(source, { filename: file, async: true, forceTranspile }));
  if (Object.hasOwn(exported, "default")) return exported.default;
  const isCommonJs = !Object.hasOwn(exported, "__esModule") && !(Symbol.toStringTag in exported);
  return isCommonJs && Object.keys(exported).length > 0 ? exported : undefined;
}

/** This package's entry points, such as `millrace/documents`, and their files. */
function ownModules(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(manifest.exports).map(([subpath, target]) => [
      path.posix.join(manifest.name, subpath),
      packageFile(typeof target === "string" ? target : target.default),
    ]),
  );
}

/** The modules by name. Each is loaded when it is first read, so that a config pays only for the kits that it uses. */
function onDemand(files: Record<string, string>): Record<string, unknown> {
  const getters = Object.entries(files).map(([name, file]) => [name, { get: () => require(file) }]);
  return Object.defineProperties({}, Object.fromEntries(getters));
}

function resolveFrom(file: string, name: string): string | undefined {
  try {
    return createRequire(file).resolve(name);
  } catch {
    return undefined;
  }
}
