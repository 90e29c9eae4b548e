import { describe, expect, test, vi } from "vitest";
import { pipeline } from "../../src/index.js";
import { MINUTE } from "../support/fake-clock.js";
import { aborted, range, submit, timed, waitingOn } from "../support/runs.js";
import { openApp, setups, startApp } from "../support/setups.js";

const echo = ({ data }) => data;

describe.each(setups)("deploys on $name", (setup) => {
  /** Submits a run under the old code, lets `prepare` take it some way, and starts the new code in its place. */
  async function deploy(before, after, prepare) {
    const [site, config] = [await setup.site(), timed()];
    const old = await openApp(site, { pipelines: [before], ...config });
    const id = await submit(old);
    if (prepare) await old.start().then(() => prepare(old, id));
    await old.stop({ timeout: 0 });
    return { site, config, id, app: await startApp(site, { pipelines: [after], ...config }) };
  }
  const untilSignal = (app, id) => waitingOn(app, id, "signal");

  test("a run follows its own list of steps, with today's code", async () => {
    const added = vi.fn();
    const before = pipeline("p")
      .step("a", () => ({ by: "old" }))
      .step("b", echo);
    const after = pipeline("p")
      .step("b", echo)
      .step("added", added)
      .step("a", () => ({ by: "new" }));
    const { app, id } = await deploy(before, after);
    expect(await app.result(id)).toEqual({ by: "new" });
    expect(added).not.toHaveBeenCalled();
  });

  test("formerly resumes renamed steps, and their fields have the new names", async () => {
    const before = pipeline("p")
      .each(
        "pages",
        () => [1],
        ({ item }) => item,
      )
      .waitFor("ok")
      .step("end", echo);
    const after = pipeline("p")
      .each("scans", { formerly: "pages" }, () => [], vi.fn())
      .waitFor("approval", { formerly: ["ok"] })
      .step("close", { formerly: "end" }, echo);
    const { app, id } = await deploy(before, after, untilSignal);
    await app.signal(id, "approval", true);
    expect(await app.result(id)).toEqual({ scans: [1], approval: true });
  });

  test("a plain step that has become a renamed each keeps all the fields that it returned", async () => {
    const before = pipeline("p")
      .step("pages", () => ({ pages: [1], count: 1 }))
      .waitFor("go")
      .step("end", echo);
    const after = pipeline("p")
      .each("scans", { formerly: "pages" }, () => [], vi.fn())
      .waitFor("go")
      .step("end", echo);
    const { app, id } = await deploy(before, after, untilSignal);
    await app.signal(id, "go", true);
    expect(await app.result(id)).toEqual({ scans: [1], count: 1, go: true });
  });

  test("a step that nobody serves waits with the reason no-worker, until somebody does", async () => {
    const before = pipeline("p").step("removed", () => ({ done: true }));
    const { app, id, site, config } = await deploy(before, pipeline("p").step("other", echo));
    app.clock.advance(MINUTE);
    await waitingOn(app, id, "no-worker");
    await startApp(site, { pipelines: [before], ...config });
    expect(await app.result(id)).toEqual({ done: true });
  });

  test("an each that becomes a plain step half-way is done afresh", async () => {
    const before = pipeline("p").each(
      "a",
      () => range(5),
      ({ item, signal }) => (item < 2 ? item : aborted(signal)),
    );
    const halfway = (app, id) => expect.poll(async () => (await app.get(id)).steps[0].items?.done).toBe(2);
    const plain = vi.fn(() => ({ plain: true }));
    const { app, id } = await deploy(before, pipeline("p").step("a", plain), halfway);
    expect(await app.result(id)).toEqual({ plain: true });
    expect(plain).toHaveBeenCalledTimes(1);
  });

  test("a run that waits at a waitFor which has become a plain step can still be signalled", async () => {
    const after = pipeline("p").step("approval", () => ({ approval: "automatic" }));
    const { app, id } = await deploy(pipeline("p").waitFor("approval"), after, untilSignal);
    await app.signal(id, "approval");
    expect(await app.result(id)).toEqual({ approval: "automatic" });
  });
});
