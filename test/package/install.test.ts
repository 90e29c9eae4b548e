import { exec } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { CLEAN_ENV, project, ROOT } from "../cli/cli.js";
import { tempFolder } from "../support/folders.js";
import { typeCheck } from "./type-check.js";

const TYPED_USE = `
import { open, pipeline } from "millrace";
import { documents } from "millrace/documents";

const scans = documents();
const app = await open({ pipelines: [scans] });
const { text }: { text: string } = await app.result((await app.submit(scans, { file: "scan.pdf" })).id);
// @ts-expect-error: no earlier step adds this field
pipeline("p").step("s", ({ data }) => ({ text, copy: data.missing }));
`;

const shell = (command, cwd) => promisify(exec)(command, { cwd, env: CLEAN_ENV });

/** Packs a copy of the sources, because packing builds, and other tests are running from `dist/`. */
async function pack() {
  const copy = tempFolder();
  const { files } = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8"));
  const sources = [
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    ".gitignore",
    "src",
    "dashboard",
    "scripts",
    ...files,
  ];
  for (const name of sources.filter((each) => each !== "dist" && existsSync(path.join(ROOT, each)))) {
    cpSync(path.join(ROOT, name), path.join(copy, name), { recursive: true });
  }
  symlinkSync(path.join(ROOT, "node_modules"), path.join(copy, "node_modules"), "junction");
  await shell("npm pack", copy);
  const tarball = readdirSync(copy).find((name) => name.endsWith(".tgz"));
  return readFileSync(path.join(copy, tarball));
}

test("installed from `npm pack` in an empty folder, it reads a scan and its types resolve", async () => {
  const { folder } = project({
    "package.json": "{}",
    "millrace.tgz": await pack(),
    "scan.pdf": readFileSync(path.join(ROOT, "samples/loan-application-scan.pdf")),
    "use.mts": TYPED_USE,
  });
  const installed = await shell("npm install --prefer-offline --no-audit --no-fund ./millrace.tgz", folder);
  expect(installed.stderr).not.toContain("EBADENGINE");

  const { stdout } = await shell("npx --no -- millrace run documents scan.pdf --json", folder);

  expect(JSON.parse(stdout).result).toMatchObject({ text: expect.stringMatching(/vay/i), pages: [{ source: "ocr" }] });
  expect(typeCheck(folder, ["use.mts"])).toEqual({ status: 0, output: "" });
}, 300_000);
