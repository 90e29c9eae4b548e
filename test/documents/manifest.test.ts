import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { documents } from "../../src/kits/documents/index.js";
import { setups, startApp } from "../support/setups.js";

const folder = process.env.MILLRACE_TEST_DATA && path.resolve(process.env.MILLRACE_TEST_DATA, "documents");
const manifest = folder
  ? JSON.parse(readFileSync(path.join(folder, "manifest.json"), "utf8"))
  : [{ file: "each file" }];

describe.skipIf(!folder)("the reference documents", () => {
  test.each(manifest)("$file", async ({ file, reason, pages, contains, fields = {} }) => {
    const app = await startApp(await setups[0].site(), { pipelines: [documents()] });
    const { id } = await app.submit("documents", { file: path.join(folder, file) });
    if (reason) return expect(app.result(id)).rejects.toMatchObject({ code: reason, step: "validate" });

    const result = await app.result(id);
    expect(result).toMatchObject({ pageCount: pages, form: fields });
    for (const phrase of contains) expect(result.text.replace(/\s+/g, " ")).toContain(phrase);
  });
});
