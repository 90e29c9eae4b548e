import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const HOME = fileURLToPath(new URL("../../.servers/whisper", import.meta.url));
const LIBRARY = "@huggingface/transformers";
const VERSION = "4.3.2";
const MODEL = "Xenova/whisper-tiny";

/**
 * Real Whisper for tests and benchmarks, kept in `.servers`. It installs transformers.js there, and leaves the model's
 * download to the product. It gives the environment that finds both and the model's folder, or why that is `missing`.
 */
export async function provideWhisper() {
  const cache = path.join(HOME, "models");
  const folder = path.join(cache, MODEL);
  const modules = path.join(HOME, "node_modules");
  if (!existsSync(path.join(folder, "onnx/decoder_model_merged.onnx"))) {
    const hub = process.env.HF_ENDPOINT ?? "https://huggingface.co";
    const asked = fetch(`${hub}/${MODEL}/resolve/main/config.json`, { signal: AbortSignal.timeout(15_000) });
    const status = await asked.then((reply) => reply.status).catch(() => undefined);
    if (status !== 200)
      return { missing: status ? `the hub answers ${status} for ${MODEL}` : "no model hub can be reached" };
  }
  // npm writes this file last.
  if (!existsSync(path.join(modules, ".package-lock.json"))) {
    console.error(`Installing ${LIBRARY} into .servers`);
    mkdirSync(HOME, { recursive: true });
    writeFileSync(path.join(HOME, "package.json"), '{ "private": true }\n');
    const flags = ["--prefix", HOME, "--ignore-scripts", "--no-audit", "--no-fund"];
    const { status } = spawnSync("npm", ["install", ...flags, `${LIBRARY}@${VERSION}`], { stdio: ["ignore", 2, 2] });
    if (status !== 0) throw new Error(`${LIBRARY} could not be installed into .servers`);
  }
  return { folder, env: { NODE_PATH: modules, MILLRACE_SPEECH_MODEL: MODEL, MILLRACE_SPEECH_CACHE: cache } };
}
