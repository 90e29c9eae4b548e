import { readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { filesIn } from "../support/folders.js";
import { clusterSite, hasSetup } from "../support/setups.js";
import { outcomeAt, startNode } from "./nodes.js";

const reference = process.env.MILLRACE_TEST_DATA && path.resolve(process.env.MILLRACE_TEST_DATA, "documents");
const folder = reference ?? fileURLToPath(new URL("../../samples", import.meta.url));
const contains = ["Nguyễn Thị Hồng Nhung", "850.000.000"];
const manifest = reference
  ? JSON.parse(readFileSync(path.join(reference, "manifest.json"), "utf8"))
  : ["loan-application.pdf", "loan-application-scan.pdf"].map((file) => ({ file, pages: 1, contains }));

test.runIf(hasSetup("cluster"))(
  "an API process and three workers that share no folder read every document",
  { timeout: 300_000 },
  async () => {
    const site = clusterSite();
    const roles = [
      ["serve", "--no-workers"],
      ["worker", "--only", "documents.validate,documents.store"],
      ["worker", "--only", "documents.extract"],
      ["worker", "--only", "documents.extract"],
    ];
    const nodes = await Promise.all(roles.map((role) => startNode(site, ...role)));
    onTestFinished(() => Promise.all(nodes.map((node) => node.kill())));
    const [{ url }] = nodes;

    const outcomes = await Promise.all(
      manifest.map(async ({ file }) => {
        const body = readFileSync(path.join(folder, file));
        const reply = await fetch(`${url}/v1/pipelines/documents/runs?filename=${file}`, { method: "POST", body });
        return outcomeAt(new URL(reply.headers.get("location"), url));
      }),
    );

    for (const [index, { file, reason, pages, contains, fields = {} }] of manifest.entries()) {
      const outcome = outcomes[index];
      expect(outcome, file).toMatchObject(reason ? { code: reason } : { pageCount: pages, form: fields });
      for (const phrase of contains) expect(outcome.text.replace(/\s+/g, " "), file).toContain(phrase);
    }
    const found = await (await fetch(`${url}/v1/documents?q=nguyen+thi+hong+nhung`)).json();
    expect(found.items.length).toBeGreaterThanOrEqual(2);
    for (const node of nodes) expect(await filesIn(path.join(node.folder, "data"))).toEqual([]);
  },
);
