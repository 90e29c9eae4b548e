import { mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { project, ROOT } from "./cli.js";

const CONFIG = `
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineKit, pipeline, Rejection } from "millrace";
console.log("noise from the config");

const echo = pipeline("echo").step("echo", async ({ data, file }) => {
  console.log("noise from a step");
  const text = file && String(await file.bytes());
  if (text === "bad") throw new Rejection("bad-file", "The file is bad.");
  if (data.stray) Promise.reject(new Error("nobody awaits this"));
  return { ...data, text, filler: data.size && "x".repeat(data.size) };
});

const mend = pipeline("mend")
  .step("first", () => ({ first: Math.random() }))
  .step("second", ({ data }) => {
    if (!existsSync("mended")) throw new Rejection(data.code ?? "broken", "Not mended yet.");
    return { first: data.first, second: Math.random() };
  });

const approve = pipeline("approve")
  .step("ask", () => ({}))
  .waitFor("approval")
  .step("close", ({ data }) => data.approval);

const hold = pipeline("hold").step("hold", async ({ attempt }) => {
  console.log("holding");
  while (!existsSync("go")) await sleep(20);
  return { attempt };
});

const strict = pipeline("strict", {
  input: { "~standard": { version: 1, vendor: "test", validate: () => ({ issues: [{ message: "never right" }] }) } },
}).step("only", () => ({}));

const tools = defineKit({
  name: "tools",
  commands: [
    {
      name: "tools say",
      description: "say it back",
      arguments: "[words...]",
      options: [{ flags: "--tag <tag>", description: "a tag", repeatable: true }],
      run: ({ args, options, table }) => {
        table({ args, tags: options.tag }, ["word", "length"], args.map((word) => [word, "n"]));
        return args.includes("no") ? 1 : undefined;
      },
    },
    {
      name: "tools flood",
      description: "write without end",
      run: ({ write }) => write((async function* () { for (;;) yield "line\\n".repeat(1000); })()),
    },
  ],
});

export default { pipelines: [echo, mend, approve, hold, strict, tools], shutdownTimeout: process.env.DRAIN ?? "1h" };
`;

/** A project with a few pipelines and a kit, which the tests steer by writing the files `mended` and `go`. */
export function shop(files = {}) {
  const site = project({ "millrace.config.mjs": CONFIG, ...files });
  // With the package installed, Node loads the config without a compiler, which keeps these many commands quick.
  mkdirSync(path.join(site.folder, "node_modules"));
  symlinkSync(ROOT, path.join(site.folder, "node_modules/millrace"), "junction");
  return site;
}
