// Offers an app with the default limits something far over one of them, and prints how each offer was refused.
// Usage: node oversize.mjs GROUP FOLDER [FILE…]
import { request } from "node:http";
import path from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { open, pipeline, serve } from "../../dist/index.js";

const MIB = 1024 ** 2;
const [group, folder, ...files] = process.argv.slice(2);
const megabyte = Buffer.alloc(MIB, "x").toString();

function* endless(start, chunk) {
  yield Buffer.from(start);
  for (const bytes = Buffer.from(chunk); ; ) yield bytes;
}

/** Each is small in memory, and would be terabytes as JSON. */
const BOMBS = {
  "a repeated text": () => ({ list: Array(1e6).fill(megabyte) }),
  "a repeated key": () => ({ list: Array(1e6).fill({ [megabyte]: 1 }) }),
  "lists of holes": () => ({ list: Array(1e6).fill(Array(1e6)) }),
  "a doubling tree": () => Array.from({ length: 50 }).reduce((tree) => ({ left: tree, right: tree }), {}),
  "deep nesting": () => Array.from({ length: 100_000 }).reduce((inner) => ({ inner }), {}),
};

const returning = pipeline("returning").step("make", ({ data }) => BOMBS[data.bomb]());
const spreading = pipeline("spreading").each(
  "all",
  ({ data }) => Array(data.count).fill(0),
  () => megabyte.slice(0, 50_000),
);
const growing = [..."abcdefgh"].reduce(
  (steps, name) => steps.step(name, () => ({ [name]: Array(15).fill(megabyte) })),
  pipeline("growing"),
);

/** A store that keeps nothing, so that the endless upload needs no disk. */
const sink = {
  async put(_, content) {
    for await (const _ of content);
  },
  async delete() {},
  check: async () => "nowhere",
};

const thrownBy = (call) => call.then(() => ({ code: "accepted" })).catch((error) => error);
const failureOf = async (app, ...run) => (await app.wait((await app.submit(...run)).id)).error;

function post(url, chunks) {
  return new Promise((resolve, reject) => {
    const sending = request(url, { method: "POST", headers: { "content-type": "application/json" } }, (reply) =>
      json(reply).then(({ code, detail }) => resolve({ code, message: detail }), reject),
    );
    Readable.from(chunks).pipe(sending.on("error", reject));
  });
}

const GROUPS = {
  async *files(openWith) {
    const app = await openWith({ blobs: sink });
    yield ["a file", await thrownBy(app.submit(returning, { file: files[0] }))];
    yield ["an endless stream", await thrownBy(app.submit(returning, { file: Readable.from(endless("", megabyte)) }))];
  },
  async *values(openWith) {
    const app = await openWith();
    await app.start();
    for (const [bomb, make] of Object.entries(BOMBS)) {
      yield [`an input with ${bomb}`, await thrownBy(app.submit(returning, { input: make() }))];
      yield [`an output with ${bomb}`, await failureOf(app, returning, { input: { bomb } })];
    }
    yield ["a million items", await failureOf(app, spreading, { input: { count: 1e6 } })];
    yield ["5 GB of items' results", await failureOf(app, spreading, { input: { count: 100_000 } })];
    const url = `${(await serve(app, { port: 0 })).url}/v1/pipelines/returning/runs`;
    yield ["an endless body", await post(url, endless('{"text":"', megabyte))];
    yield ["a body of brackets", await post(url, ['{"list":', "[".repeat(7 * MIB), "]".repeat(7 * MIB), "}"])];
  },
  async *data(openWith) {
    const app = await openWith();
    await app.start();
    yield ["eight steps of 15 MiB", await failureOf(app, growing)];
  },
  async *backlog(openWith) {
    const unfinishedRuns = Number(process.env.MILLRACE_TEST_BACKLOG ?? 10_000);
    const app = await openWith({ limits: { unfinishedRuns } });
    const submitMany = () => Promise.all(Array.from({ length: 1000 }, () => app.submit(returning)));
    for (let sent = 0; sent < unfinishedRuns; sent += 1000) await submitMany();
    yield ["one run more", await thrownBy(app.submit(returning))];
  },
  async *documents(openWith) {
    const { documents } = await import("../../dist/kits/documents/index.js");
    const app = await openWith({ pipelines: [documents()] });
    await app.start();
    for (const file of files) yield [path.basename(file), await failureOf(app, "documents", { file })];
  },
};

let app;
const config = { dataDir: path.join(folder, "data"), log: "silent", lease: "10m" };
const openWith = async (more) => (app = await open({ pipelines: [returning, spreading, growing], ...config, ...more }));
const refusals = {};
for await (const [offer, { code, message } = {}] of GROUPS[group](openWith))
  refusals[offer] = `${code} ${/limits\.\w+/.exec(message) ?? message}`;
await app.stop({ timeout: 0 });
process.stdout.write(JSON.stringify({ refusals, peakBytes: process.resourceUsage().maxRSS * 1024 }), () =>
  process.exit(),
);
