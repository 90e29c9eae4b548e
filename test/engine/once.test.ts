import { describe, expect, test, vi } from "vitest";
import { pipeline } from "../../src/index.js";
import { finish, startNew, throwing } from "../support/runs.js";
import { setups } from "../support/setups.js";

const retry = { delay: 1 };
const sending = (act, options) =>
  pipeline("p").step("a", { retry }, async ({ once }) => ({ sent: await once("send", act, options) }));
const lostReply = () => vi.fn(() => "acted").mockImplementationOnce(throwing());

describe.each(setups)("once on $name", (setup) => {
  test.each([[{ id: 7 }], [false], [null], [undefined]])(
    "the outcome %j is remembered across attempts",
    async (outcome) => {
      const [act, recover, seen] = [vi.fn(() => outcome), vi.fn(), []];
      const flaky = pipeline("p").step("a", { retry }, async ({ once, attempt }) => {
        seen.push(await once("send", act, { recover }));
        if (attempt === 1) throw new Error("After the effect");
      });
      await finish(await startNew(setup, flaky));
      expect(seen).toEqual([outcome, outcome]);
      expect(act).toHaveBeenCalledTimes(1);
      expect(recover).not.toHaveBeenCalled();
    },
  );

  test("after a throw, recover's answer is the outcome", async () => {
    const [act, recover] = [lostReply(), vi.fn(() => "found")];
    expect((await finish(await startNew(setup, sending(act, { recover })))).result).toEqual({ sent: "found" });
    expect(recover.mock.calls).toEqual(act.mock.calls);
  });

  test.each([
    ["recover finds nothing", { recover: () => undefined }],
    ["there is no recover", undefined],
  ])("act repeats with the same key when %s", async (_, options) => {
    const act = lostReply();
    expect((await finish(await startNew(setup, sending(act, options)))).result).toEqual({ sent: "acted" });
    expect(act.mock.calls).toEqual([act.mock.calls[0], act.mock.calls[0]]);
  });

  test("nothing is done while recover throws", async () => {
    const act = lostReply();
    const run = await finish(await startNew(setup, sending(act, { recover: throwing(new Error("Cannot search")) })));
    expect(run.error.message).toBe("Cannot search");
    expect(act).toHaveBeenCalledTimes(1);
  });

  test("the key differs by run, step, item and name", async () => {
    const keys = [];
    const send = async ({ once }) => {
      for (const name of ["x", "y", "x"]) await once(name, (key) => keys.push(key));
    };
    const app = await startNew(
      setup,
      pipeline("p")
        .step("a", send)
        .each("b", () => ["same", "same"], send),
    );
    await Promise.all([finish(app), finish(app)]);
    expect([keys.length, new Set(keys).size]).toEqual([12, 12]);
    for (const key of keys) expect(key).toMatch(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
  });

  test("a rerun repeats no effect, except for an item that has changed", async () => {
    const list = ["a", "b"];
    const act = vi.fn();
    const app = await startNew(
      setup,
      pipeline("p").each(
        "all",
        () => list,
        ({ once, item }) => once("send", () => act(item)),
      ),
    );
    const { id } = await finish(app);
    list[1] = "c";
    await app.rerun(id);
    await app.result(id);
    expect(act.mock.calls.flat().sort()).toEqual(["a", "b", "c"]);
  });
});
