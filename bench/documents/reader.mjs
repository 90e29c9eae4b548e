// The documents kit at its defaults. It takes lists of paths, and answers once each has its result.
import { open } from "../../dist/index.js";
import { documents } from "../../dist/kits/documents/index.js";
import { childSettings } from "../support/children.mjs";

const app = await open({ ...childSettings(), pipelines: [documents()], log: "error" });
await app.start();

async function read(file, wantsText) {
  const { id } = await app.submit("documents", { file });
  const { pages, text } = await app.result(id);
  return { sources: pages.map(({ source }) => source), text: wantsText ? text : undefined };
}

process.on("message", async ({ paths, wantsText }) =>
  process.send(await Promise.all(paths.map((path) => read(path, wantsText)))),
);
process.send("ready");
