import { describe, expect, test } from "vitest";
import { z } from "zod";
import { pipeline } from "../../src/index.js";
import { setups, startApp } from "../support/setups.js";

describe.each(setups)("steps on $name", (setup) => {
  test("a run goes through step, each and waitFor, and its result is the last step's", async () => {
    const orders = pipeline("orders", { input: z.object({ lines: z.array(z.string()) }) })
      .step("check", ({ data }) => ({ count: data.lines.length }))
      .each(
        "shipments",
        ({ data }) => data.lines,
        ({ item, once }) => once("ship", () => `shipped ${item}`),
      )
      .waitFor("approval", { schema: z.object({ by: z.string() }) })
      .step("close", async ({ data, file }) => ({ ...data, note: String(await file.bytes()) }));
    const app = await startApp(await setup.site(), { pipelines: [orders] });

    const { id } = await app.submit(orders, { input: { lines: ["a", "b"] }, file: Buffer.from("urgent") });
    await expect.poll(() => app.get(id)).toMatchObject({ status: "waiting", waitingOn: { reason: "signal" } });
    await app.signal(id, "approval", { by: "Lan" });

    const result = {
      lines: ["a", "b"],
      count: 2,
      shipments: ["shipped a", "shipped b"],
      approval: { by: "Lan" },
      note: "urgent",
    };
    expect(await app.result(id)).toEqual(result);
    const steps = ["check", "shipments", "approval", "close"].map((name) => ({
      name,
      status: "succeeded",
      attempts: 1,
    }));
    expect(await app.get(id)).toMatchObject({ id, pipeline: "orders", status: "succeeded", steps, result });
    expect((await app.list({ status: "succeeded" })).items).toMatchObject([{ id }]);
  });
});
