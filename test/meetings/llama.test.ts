import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Model } from "../../src/kits/meetings/model/model.js";
import { endpointOf, modelSettings } from "../../src/kits/meetings/model/options.js";
import { summaryQuestion } from "../../src/kits/meetings/reading/questions.js";
import { provideLlama, startLlama } from "../support/llama/llama.mjs";
import { office } from "./office.js";

const MINUTES = 60_000;
const TRANSCRIPT = `Lan: The launch moves to April, because the login page is not ready.
Mike: I will fix the login page by next Friday.
Lan: Good. I will tell the customer tomorrow.`;

let server;
let obstacle;
let options;

beforeAll(async () => {
  const installed = await provideLlama().catch((error) => {
    obstacle = error.message;
  });
  server = installed && (await startLlama(installed, { contextTokens: 2048, key: "llama-key" }));
  options = { url: server?.url, key: "llama-key", contextTokens: 2048 };
}, 10 * MINUTES);
afterAll(() => server?.destroy());
beforeEach(({ skip }) => skip(!server, obstacle));

test("a real model summarizes a meeting and finds its task, and nothing that it makes up is filed", {
  timeout: 10 * MINUTES,
}, async () => {
  const { app, result, board, messages } = await office({ options: { model: options } });
  expect(await app.kits[1].checks["language model"]()).toContain(server.name);
  const { summary, items } = await result(TRANSCRIPT, {}, "launch.txt");

  expect(summary).toMatch(/\w+ \w+/);
  expect(messages).toMatchObject([{ text: expect.stringContaining(summary) }]);
  const bare = (text) => text.toLowerCase().replace(/lan:|mike:|\W/g, "");
  const filed = items.filter(({ status }) => status === "assigned");
  expect(filed.filter(({ quote }) => !bare(TRANSCRIPT).includes(bare(quote)))).toEqual([]);
  expect(board.cards).toHaveLength(filed.length);
  const task = { title: expect.stringMatching(/login/i), owner: "Trần Văn Minh", due: "2026-03-20" };
  expect(filed).toContainEqual(expect.objectContaining(task));
});

test("its refusals of a long prompt and of a wrong key are understood", async () => {
  const ask = (text, key) =>
    new Model(endpointOf(modelSettings({ ...options, key }), {})).ask(summaryQuestion(text, "en", 100));
  await expect(ask(TRANSCRIPT.repeat(100), options.key)).rejects.toMatchObject({ code: "model-context" });
  await expect(ask(TRANSCRIPT, "wrong")).rejects.toMatchObject({ code: "not-configured" });
});
