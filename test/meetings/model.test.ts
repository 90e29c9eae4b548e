import { afterEach, expect, test, vi } from "vitest";
import { endpointOf, modelSettings } from "../../src/kits/meetings/model/options.js";
import { HOUR } from "../support/fake-clock.js";
import { completion, modelError } from "../support/fakes/model.js";
import { voicedWav, wavOf } from "../support/fakes/speech.js";
import { range } from "../support/runs.js";
import { office, passTime, SEGMENTS } from "./office.js";

afterEach(() => vi.unstubAllEnvs());

const LONG_TASKS = range(12).map((n) => ({
  title: `Audit site ${n}`,
  quote: `Lan will audit site ${n}.`,
  owner: "Lan",
}));
const chatter = (n) =>
  range(50).map((line) => `${line % 2 ? "Ann" : "Bob"}: We looked at figure ${n}.${line} and moved on.`);
const LONG = LONG_TASKS.flatMap(({ quote }, n) => [`Ann: ${quote}`, ...chatter(n)]).join("\n");
const titles = (items) => items.map(({ title }) => title);

test("with no model the run fails as not-configured, as does doctor, and a retry after the fix resumes there", async () => {
  const transcriber = vi.fn(() => ({ segments: SEGMENTS }));
  const { app, run, model } = await office({ options: { model: undefined, transcriber } });
  const { id, error } = await run(voicedWav(40), {}, "hop.wav");
  expect(error).toMatchObject({
    code: "not-configured",
    step: "summarize",
    message: expect.stringContaining("MILLRACE_LLM_URL"),
  });
  await expect(app.kits[1].checks["language model"]()).rejects.toThrow(error.message);

  vi.stubEnv("MILLRACE_LLM_URL", model.url);
  expect(await app.kits[1].checks["language model"]()).toBe(`scripted at ${model.url}`);
  await app.retry(id);
  expect((await app.result(id)).items).toHaveLength(4);
  expect(transcriber).toHaveBeenCalledOnce();
});

test("silence gives no summary and no items, and asks no model", async () => {
  const { result, model, messages } = await office({ options: { transcriber: () => ({ segments: SEGMENTS }) } });
  expect(await result(wavOf(5), {}, "quiet.wav")).toMatchObject({ summary: "", items: [], transcript: "" });
  expect([model.requests, messages[0].text]).toEqual([[], expect.stringContaining("No speech")]);
});

test.each([
  ["fits the default", {}, {}],
  ["is smaller than the setting, and says so", { contextTokens: 32_000 }, { contextTokens: 2048 }],
  ["is smaller than the setting, and cuts in silence", { contextTokens: 32_000 }, { contextTokens: 2048, cuts: true }],
])("a long meeting loses and doubles no task where the server's context %s", async (_, setting, server) => {
  const options = ({ model }) => ({ model: { ...model.options, ...setting } });
  const { result, model } = await office({ options, script: { tasks: LONG_TASKS, ...server } });
  expect(titles((await result(LONG)).items)).toEqual(titles(LONG_TASKS));
  expect(model.asked.findLast(({ kind }) => kind === "notes").prompt).toContain("Merge them");
});

test("notes too long to merge at once are merged in rounds", async () => {
  const { result, model } = await office();
  model.fault = (_, answer) => {
    if ("summary" in answer) model.summary = answer.summary = `${"Much was said. ".repeat(200)}${model.asked.length}`;
  };
  expect((await result(LONG)).summary).toBe(model.summary);
  expect(model.asked.filter(({ prompt }) => prompt.includes("<notes>")).length).toBeGreaterThan(2);
});

test("after an outage, no part that was answered is asked again", async () => {
  const { app, submit, model } = await office({ script: { tasks: LONG_TASKS } });
  const failed = [];
  let isDown = true;
  model.fault = (request) => {
    if (!isDown || model.asked.filter(({ kind }) => kind === "tasks").length < 3) return undefined;
    return ["drop", modelError(429, "Slow down"), modelError(503, "Loading model")][failed.push(request) % 3];
  };
  const id = await submit(LONG);
  expect(await passTime(app, id, HOUR)).toMatchObject({ status: "waiting" });
  isDown = false;
  expect(titles((await passTime(app, id)).result.items)).toEqual(titles(LONG_TASKS));
  const answered = model.asked.filter((request) => !failed.includes(request)).map(({ prompt }) => prompt);
  expect(new Set(answered).size).toBe(answered.length);
});

test.each([
  [
    "thoughts with a draft in them",
    (json) => `<think>Maybe {"summary": "Draft", "decisions": [], "tasks": []}</think>${json}`,
  ],
  ["a code fence and prose", (json) => `Here it is, in {braces}:\n\`\`\`json\n${json}\n\`\`\`\nAnything else?`],
])("only the answer is taken from a reply with %s", async (_, wrap) => {
  const { result, model } = await office({
    script: { fault: (_, answer) => completion(wrap(JSON.stringify(answer))) },
  });
  expect(await result()).toMatchObject({ summary: model.summary, items: { length: 4 } });
  expect(model.asked).toHaveLength(2);
});

test.each([
  [completion('{"summary": "Half'), "not valid JSON"],
  [completion('{"summary": 7, "decisions": []}'), "summary: Invalid input"],
  [modelError(500, "Failed to parse input at pos 12"), "not valid JSON"],
  [completion(null, { finish_reason: "length" }), "cut off"],
])("a bad reply is asked for again with its fault, and three of them fail the run", async (reply, fault) => {
  const { app, run, model, messages } = await office({ script: { fault: () => reply } });
  const { id, error } = await run();
  expect(error).toMatchObject({ code: "model-reply", step: "summarize", message: expect.stringContaining(fault) });
  expect(model.asked.map(({ prompt }) => prompt.includes(fault))).toEqual([false, true, true]);
  expect(messages).toEqual([]);

  model.fault = () => (model.asked.length === 4 ? reply : undefined);
  await app.retry(id);
  expect((await app.result(id)).summary).toBe(model.summary);
});

test("fields that a server refuses are replaced or left out", async () => {
  function fault({ body }) {
    if (body.max_tokens) return modelError(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
    if ("temperature" in body) return modelError(400, "'temperature' does not support 0 with this model.");
    if (body.response_format.type === "json_schema") return modelError(400, "This response_format is unavailable.");
  }
  const options = ({ model }) => ({ model: { ...model.options, parameters: { reasoning_effort: "low" } } });
  const { result, model } = await office({ options, script: { fault } });
  expect((await result()).items).toHaveLength(4);
  expect(model.asked.at(-1).body).toMatchObject({ max_completion_tokens: 1365, reasoning_effort: "low" });
  expect(model.asked.at(-1).prompt).toContain("in Vietnamese");
});

test.each([
  ["not-configured", { key: "sk-wrong-secret" }, { key: "sk-right" }, "answered 401. Check MILLRACE_LLM_KEY"],
  ["not-configured", { name: "other" }, {}, "MILLRACE_LLM_MODEL"],
  ["not-configured", { name: undefined }, { models: ["a", "b"] }, "It has: a, b."],
  ["quota-spent", {}, { fault: () => modelError(429, "Pay up", { code: "insufficient_quota" }) }, "Pay up"],
  ["model-refused", {}, { fault: () => completion(null, { message: { refusal: "I cannot." } }) }, "I cannot."],
  ["model-context", {}, { contextTokens: 50 }, "too small a context"],
])("a lasting fault fails at once as %s", async (code, setting, script, message) => {
  const { run } = await office({ options: ({ model }) => ({ model: { ...model.options, ...setting } }), script });
  expect((await run()).error).toMatchObject({ code, message: expect.stringContaining(message) });
});

test("a request that hangs is given up and tried again", async () => {
  const { app, submit, model } = await office({
    options: ({ model }) => ({ model: { ...model.options, timeout: 500 } }),
  });
  model.fault = () => (model.asked.length === 1 ? new Promise(() => {}) : undefined);
  const { id, status } = await passTime(app, await submit());
  expect([status, JSON.stringify((await app.details(id)).failures)]).toEqual([
    "succeeded",
    expect.stringContaining("within 0.5 s"),
  ]);
});

test("an item whose quote was never said is not filed", async () => {
  const invented = [
    { title: "Chuyển tiền", quote: "Chị Lan chuyển tiền cho đối tác.", owner: "Lan", due: "2026-03-11" },
  ];
  const { result, board } = await office({ script: { invented } });
  const doubted = { status: "unclear", doubt: "quote-not-found", at: null, due: null };
  expect((await result()).items.at(-1)).toMatchObject({ title: "Chuyển tiền", ...doubted });
  expect(board.cards).toHaveLength(3);
});

test("the config's key goes to no other server that the environment names", () => {
  const keyFor = (url, other) => endpointOf(modelSettings({ url, key: "sk-own" }), { MILLRACE_LLM_URL: other }).key;
  expect(keyFor("https://llm.test/v1", "http://localhost:8080/v1")).toBeUndefined();
  expect(keyFor("https://llm.test/v1", "https://llm.test/v2")).toBe("sk-own");
  expect(keyFor(undefined, "http://localhost:8080/v1")).toBe("sk-own");
});
