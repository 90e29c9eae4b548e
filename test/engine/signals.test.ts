import { describe, expect, test } from "vitest";
import { z } from "zod";
import { pipeline } from "../../src/index.js";
import { DAY } from "../support/fake-clock.js";
import { finish, gate, range, startNew, submit, waitingOn } from "../support/runs.js";
import { setups } from "../support/setups.js";

const approving = (options, before = () => {}) =>
  pipeline("p")
    .step("ask", before)
    .waitFor("approval", options)
    .step("end", ({ data }) => data);

describe.each(setups)("waitFor on $name", (setup) => {
  test("a signal that comes early has the same result as one that comes late", async () => {
    const hold = gate();
    const app = await startNew(
      setup,
      approving({}, () => hold.opened),
    );
    const [early, late] = [await submit(app), await submit(app)];
    await app.signal(early, "approval", { by: "Lan" });
    hold.open();
    await waitingOn(app, late, "signal");
    await app.signal(late, "approval", { by: "Lan" });
    for (const id of [early, late]) expect(await app.result(id)).toEqual({ approval: { by: "Lan" } });
  });

  test("the first signal wins: an identical repeat succeeds, and a different one is a conflict", async () => {
    const app = await startNew(setup, approving({}));
    const id = await submit(app);
    await app.signal(id, "approval", { a: 1, b: 2 });
    await expect(app.signal(id, "approval", { a: 2 })).rejects.toMatchObject({ code: "conflict" });
    expect(await app.result(id)).toEqual({ approval: { a: 1, b: 2 } });
    expect(await app.signal(id, "approval", { b: 2, a: 1 })).toMatchObject({ status: "succeeded" });
  });

  test("a signal with a wrong payload or name is refused, and does not count", async () => {
    const app = await startNew(setup, approving({ schema: z.object({ by: z.string() }) }));
    const id = await submit(app);
    await expect(app.signal(id, "approval", { by: 1 })).rejects.toMatchObject({ code: "invalid-input" });
    await expect(app.signal(id, "aproval", {})).rejects.toThrow('Did you mean "approval"?');
    await expect(app.signal(id, "end", {})).rejects.toMatchObject({ code: "not-found" });
    await app.signal(id, "approval", { by: "Lan" });
    expect(await app.result(id)).toEqual({ approval: { by: "Lan" } });
  });

  test("a wait fails as wait-timeout, and a retry waits anew", async () => {
    const app = await startNew(setup, approving({ timeout: "3d" }));
    const id = await submit(app);
    expect((await waitingOn(app, id, "signal")).waitingOn.until).toBeDefined();
    app.clock.advance(3 * DAY);
    expect((await app.wait(id)).error).toMatchObject({ code: "wait-timeout", step: "approval" });
    await app.retry(id);
    await waitingOn(app, id, "signal");
    await app.signal(id, "approval");
    expect(await app.result(id)).toEqual({ approval: null });
  });

  test("with onTimeout continue the run goes on without the field, and a late signal is refused", async () => {
    const app = await startNew(setup, approving({ timeout: 1, onTimeout: "continue" }));
    const run = await finish(app);
    expect(run.result).toEqual({});
    await expect(app.signal(run.id, "approval", 1)).rejects.toMatchObject({ code: "conflict" });
  });

  test("when skips the wait", async () => {
    const run = await finish(await startNew(setup, approving({ when: () => false })));
    expect(run.steps.map(({ status }) => status)).toEqual(["succeeded", "skipped", "succeeded"]);
  });

  test("waiting holds no worker: more runs wait than a step has slots", async () => {
    const app = await startNew(setup, approving({}));
    await Promise.all(range(80).map(() => submit(app)));
    const reasons = async () =>
      (await app.list({ status: "waiting", limit: 100 })).items.map((run) => run.waitingOn.reason);
    await expect.poll(reasons).toEqual(Array(80).fill("signal"));
  });
});
