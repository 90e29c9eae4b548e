import { open, pipeline, serve } from "../../dist/index.js";
import { documents } from "../../dist/kits/documents/index.js";
import { childSettings } from "./children.mjs";

const keep = pipeline("keep").step("measure", ({ file }) => ({ size: file.size }));
const app = await open({ ...childSettings(), pipelines: [documents(), keep], port: 0, log: "error" });
await app.start();
process.on("message", () =>
  process.send({ now: process.memoryUsage.rss(), peak: process.resourceUsage().maxRSS * 1024 }),
);
process.send((await serve(app)).url);
