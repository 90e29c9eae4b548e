import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { startReceiver } from "../support/fakes/receiver.js";
import { project, ROOT } from "./cli.js";

const configFor = (url) => `
  import { pipeline, Rejection, slack } from "millrace";
  const report = pipeline("report").step("make", ({ data }) => {
    if (data.fails) throw new Rejection("no-data", "Nothing to report");
    return data;
  });
  export default { pipelines: [report], channels: { ops: slack({ url: "${url}" }) }, alerts: { to: ["ops"] } };`;

test("a schedule that is added beside a running server fires there, and can be edited, run and deleted", async () => {
  const site = project({ "millrace.config.mjs": configFor((await startReceiver()).url) });
  const { url } = await site.listen(["serve"]);
  const terms = ["--pipeline", "report", "--cron", "* * * * * ?", "--input", '{"n":1}', "--lock", "sync"];
  expect(await site.json(["schedules", "add", "often", ...terms])).toMatchObject([{ status: "active", lock: "sync" }]);
  await expect.poll(async () => (await (await fetch(`${url}/v1/schedules/often`)).json()).lastSuccessAt).toBeDefined();

  const [edited] = await site.json(["schedules", "edit", "often", "--cron", "@yearly", "--lock", ""]);
  expect([edited.cron, edited.lock, edited.input]).toEqual(["@yearly", undefined, { n: 1 }]);
  expect(await site.run(["schedules", "edit", "often", "--cron", "61 * * * *"])).toMatchObject({ code: 2, stdout: "" });
  expect(await site.json(["schedules", "run", "often", "--wait"])).toMatchObject([{ result: { n: 1 } }]);
  expect((await site.run(["schedules"])).stdout).toMatch(/often +report +@yearly \(.+\) +active .+succeeded/);
  await site.json(["schedules", "delete", "often"]);
  expect(await site.run(["schedules", "show", "often"])).toMatchObject({ code: 1 });
});

test("`run` sends its alert before it exits, and `alerts` shows that and tries the channels", async () => {
  const receiver = await startReceiver(() => [200, "ok"]);
  const site = project({ "millrace.config.mjs": configFor(receiver.url) });
  await site.json(["run", "report", "--input", '{"fails":true}'], { code: 1 });
  expect(receiver.requests).toMatchObject([{ body: { text: expect.stringContaining("no-data: Nothing to report") } }]);
  expect((await site.run(["alerts"])).stdout).toMatch(/A run of report failed at make +ops: sent/);

  receiver.failNext([404, "channel_not_found"]);
  expect(await site.json(["alerts", "test"], { code: 1 })).toMatchObject([[{ name: "ops", ok: false }]]);
});

test("the chat example answers each burst once", async () => {
  const source = (name) => readFileSync(path.join(ROOT, "examples/chat", name), "utf8");
  const server = await project({ "millrace.config.ts": source("millrace.config.ts") }).listen(["serve"]);
  const { sendBursts } = await import("../../examples/chat/bursts.mjs");
  const answers = await sendBursts(server.url);
  expect(answers.map(({ chat, messages }) => [chat, messages])).toEqual([
    ["chat-1", 3],
    ["chat-2", 2],
  ]);
});
