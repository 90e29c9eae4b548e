import { describe, expect, test } from "vitest";
import { pipeline, RetryAfter } from "../../src/index.js";
import { memoryLog, range, submit } from "../support/runs.js";
import { openApp, setups, startApp } from "../support/setups.js";

const RUNS = 24;
const REQUESTS = Number(process.env.MILLRACE_TEST_REQUESTS ?? 40);
const pick = (choices) => choices[Math.floor(Math.random() * choices.length)];

/** A pipeline whose steps fail at random until it is `calm`, and that notes any two runs at work under one lock. */
function unruly(state) {
  const atWork = new Set();
  async function work({ data, runId, once, item }) {
    const visit = { lock: data.lock, runId };
    state.overlaps.push(...[...atWork].filter((other) => other.lock === data.lock && other.runId !== runId));
    atWork.add(visit);
    await once("effect", () => item).finally(() => atWork.delete(visit));
    const trouble = !state.isCalm && pick([new Error("Flaky"), new RetryAfter(1), ...Array(6).fill(undefined)]);
    if (trouble) throw trouble;
    return { item };
  }
  const retry = { attempts: 2, delay: 1 };
  return pipeline("p")
    .step("first", { retry }, work)
    .each("items", { retry, globalConcurrency: 8 }, () => range(4), work)
    .waitFor("go", { timeout: 1, onTimeout: "continue" })
    .step("last", ({ data }) => ({ items: data.items.map(({ item }) => item) }));
}

describe.each(setups)("turmoil on $name", (setup) => {
  test("random cancels, retries, reruns and signals from two apps strand no run, lock or count", async () => {
    const [site, log] = [await setup.site(), memoryLog()];
    const state = { isCalm: false, overlaps: [] };
    const config = { pipelines: [unruly(state)], log, lease: "1h", limits: { unfinishedRuns: RUNS } };
    const apps = [await startApp(site, config), await startApp(site, config)];
    const send = (app, n) => submit(app, { lock: `lock ${n % 8}`, input: { lock: n % 8 } });
    const ids = await Promise.all(range(RUNS).map((n) => send(apps[0], n)));

    const requests = [
      (app, id) => app.cancel(id),
      (app, id) => app.retry(id),
      (app, id) => app.rerun(id, { from: pick(["first", "items", "last"]) }),
      (app, id) => app.rerun(id),
      (app, id) => app.signal(id, "go"),
    ];
    const tolerate = (error) => expect(["conflict", "unavailable"]).toContain(error.code);
    async function meddle(app) {
      for (const _ of range(REQUESTS)) await pick(requests)(app, pick(ids)).catch(tolerate);
    }
    await Promise.all([...apps, ...apps].map(meddle));

    state.isCalm = true;
    async function mend(id) {
      const { status } = await apps[0].wait(id);
      if (status !== "succeeded")
        await expect.poll(() => apps[0][status === "failed" ? "retry" : "rerun"](id)).toBeDefined();
      return apps[0].result(id);
    }
    expect(await Promise.all(ids.map(mend))).toEqual(ids.map(() => ({ items: range(4) })));
    expect(state.overlaps).toEqual([]);
    expect(
      log.lines.filter(({ level, code }) => level === "error" && !["step-failed", "unavailable"].includes(code)),
    ).toEqual([]);

    await Promise.all(apps.map((app) => app.stop()));
    const idle = await openApp(site, config);
    await Promise.all(range(RUNS).map((n) => send(idle, n)));
    await expect(send(idle, 0)).rejects.toMatchObject({ code: "backlog-full" });
  });
});
