import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "./cli.js";
import { shop } from "./shop.js";

const STEPS = `import { Rejection } from "millrace";
export const refuse = () => { throw new Rejection("refused", "Không."); };`;

const CONFIG = `import { defineConfig, pipeline } from "millrace";
import { z } from "zod";
import { refuse } from "./steps.mjs";
export default defineConfig({ pipelines: [pipeline("p", { input: z.object({}) }).step("s", refuse)] });`;

const COMMON_JS = `const { pipeline, Rejection } = require("millrace");
module.exports = { pipelines: [pipeline("p").step("s", () => { throw new Rejection("refused", "Không."); })] };`;

const ANOTHER_COPY = {
  "node_modules/millrace/package.json": '{ "name": "millrace", "type": "module", "exports": "./index.js" }',
  "node_modules/millrace/index.js": "export class Rejection extends Error {}",
};

test.each([
  ["TypeScript", { "millrace.config.ts": `${CONFIG}\nenum Erased { Later }` }],
  [".mts in a CommonJS package", { "millrace.config.mts": CONFIG, "package.json": '{ "type": "commonjs" }' }],
  [".js in a CommonJS package", { "millrace.config.js": CONFIG, "package.json": "{}" }],
  ["require and module.exports", { "millrace.config.js": COMMON_JS }],
  [".mjs", { "millrace.config.mjs": CONFIG }],
  ["UTF-16 with CRLF", { "millrace.config.mjs": Buffer.from(`\ufeff${CONFIG.replaceAll("\n", "\r\n")}`, "utf16le") }],
  ["a folder that has another copy installed", { "millrace.config.ts": CONFIG, ...ANOTHER_COPY }],
])("a config and its imports share the running engine's classes: %s", async (_, files) => {
  const site = project({ ...files, "steps.mjs": STEPS });
  const before = readdirSync(site.folder, { recursive: true });

  const runs = await site.json(["run", "p"], { code: 1 });

  expect(runs).toMatchObject([{ error: { code: "refused", message: "Không." }, steps: [{ attempts: 1 }] }]);
  expect(readdirSync(site.folder, { recursive: true }).filter((name) => !name.startsWith(".millrace"))).toEqual(before);
});

test.each([
  ["a syntax error", "export default {\n  pipelines: [,\n};", /config.ts:4: Syntax error: Unexpected token/],
  ["a syntax error in an import", 'import "./broken.ts";', /broken.ts:2: Syntax error/],
  ["a missing package", 'import "left-pad/x";', /config.ts:2: Cannot find "left-pad\/x".*npm install left-pad\n/],
  ["a missing file", 'import "./step.ts";', /config.ts:2: Cannot find ".\/step.ts". Check the path/],
  ["a misspelt kit", 'import "millrace/document";', /config.ts:2: .*Did you mean "millrace\/documents"/],
  ["a forgotten import", "\nwatchFolder({});", /config.ts:3: watchFolder is not defined. Import it/],
  ["a misspelt import", 'import { pipelin } from "millrace";\npipelin("p");', /config.ts:3: The import "pipelin"/],
  ["no default export", "export const pipelines = [];", /config.ts: default export: it is missing. Write: export/],
  ["a pipeline for a config", 'export default pipeline("p");', /config.ts: .*is a pipeline, not a config/],
  ["a wrong step option", 'pipeline("p")\n  .step("s", { timeot: 1 }, () => {});', /config.ts:3: .*"timeout"\?/],
  ["a wrong option", 'export default {\n  pipelines: [],\n  leese: "1s",\n};', /config.ts:4: .*Did you mean "lease"/],
  ["a wrong value", 'export default {\n  pipelines: [],\n  lease: "soon",\n};', /config.ts:4: lease: "soon" is not a/],
])("%s names its place and its fix", async (_, source, message) => {
  const site = project({
    "millrace.config.ts": `import { pipeline } from "millrace";\n${source}`,
    "broken.ts": "\nconst = 1;",
  });
  const { code, stderr } = await site.run(["runs"]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(2);
});

test("where the package is installed, a plain module may import TypeScript, and that a kit", async () => {
  const site = shop({
    "other.mjs": 'import "millrace";\nimport { kit } from "./kit.ts";\nexport default { pipelines: [kit] };',
    "kit.ts": 'import { documents } from "millrace/documents";\nexport const kit: unknown = documents();',
    "empty.pdf": "",
  });
  const runs = await site.json(["run", "documents", "empty.pdf", "--config", "other.mjs"], { code: 1 });
  expect(runs).toMatchObject([{ error: { code: "empty" } }]);
});

test("a wrong variable is not blamed on the config", async () => {
  const site = project({ "millrace.config.mjs": "export default { pipelines: [] };" });
  const { stderr } = await site.run(["runs"], { env: { MILLRACE_PORT: "http" } });
  expect(stderr).toMatch(/^error: MILLRACE_PORT: expected a port/);
});
