import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { KIT_STARTERS, PLAIN_STARTER } from "../../src/cli/config/starters.js";
import { project, ROOT } from "../cli/cli.js";
import { typeCheck } from "./type-check.js";

/** A page's `ts` blocks as modules. Each is padded, so that the compiler's line numbers are the page's. */
function examplesIn(page) {
  const text = readFileSync(path.join(ROOT, page), "utf8");
  return [...text.matchAll(/^([ \t]*)```(?:ts|typescript)\b.*\r?\n([\s\S]*?)^\1```/gm)].map((block) => {
    const line = text.slice(0, block.index).split("\n").length;
    return [`${page}.${line}.mts`, "\n".repeat(line) + block[2]];
  });
}

test("every TypeScript example in the README and the docs compiles, and so do the configs of `init`", () => {
  const docs = readdirSync(path.join(ROOT, "docs"), { recursive: true }).map((name) => path.join("docs", name));
  const pages = ["README.md", "README.vi.md", ...docs].filter(
    (page) => page.endsWith(".md") && existsSync(path.join(ROOT, page)),
  );
  const examples = pages.flatMap(examplesIn);
  const starters = [["plain", PLAIN_STARTER], ...KIT_STARTERS].map(([name, { source }]) => [
    `init.${name}.mts`,
    source,
  ]);
  const files = Object.fromEntries([...examples, ...starters]);

  const { folder } = project(files);
  const { dependencies } = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8"));
  for (const name of ["millrace", "vitest", ...Object.keys(dependencies)]) {
    const link = path.join(folder, "node_modules", name);
    mkdirSync(path.dirname(link), { recursive: true });
    symlinkSync(name === "millrace" ? ROOT : path.join(ROOT, "node_modules", name), link, "junction");
  }

  expect(examples.length).toBeGreaterThan(0);
  expect(typeCheck(folder, Object.keys(files))).toEqual({ status: 0, output: "" });
});
