import { defineConfig, open, pipeline, Rejection } from "millrace";
import { z } from "zod";

declare function quote(lines: string[], signal: AbortSignal): Promise<number>;
declare function ship(line: string, key: string): Promise<{ tracking: string }>;
declare function findShipment(key: string): Promise<{ tracking: string } | undefined>;

const orders = pipeline("orders", { input: z.object({ lines: z.array(z.string()) }) })
  .step("check", ({ data }) => {
    if (data.lines.length === 0) throw new Rejection("no-lines", "The order has no lines");
    return { count: data.lines.length };
  })
  .step("price", { concurrency: 4, timeout: "2m", retry: { attempts: 3, delay: "1s" } }, async ({ data, signal }) => ({
    total: await quote(data.lines, signal),
  }))
  .each(
    "shipments",
    ({ data }) => data.lines,
    ({ item, once }) => once("ship", (key) => ship(item, key), { recover: (key) => findShipment(key) }),
  )
  .waitFor("approval", { schema: z.object({ by: z.string() }), timeout: "3d" })
  .step("close", ({ data }) => ({ total: data.total, shipments: data.shipments }));

export default defineConfig({ pipelines: [orders], lease: "15s" });

const app = await open({ pipelines: [orders], dataDir: "data" });
await app.start();
const { id } = await app.submit(orders, {
  input: { lines: ["a"] },
  idempotencyKey: "k",
  lock: "l",
  priority: 1,
  delay: "1s",
});
export const result: { total: number; shipments: { tracking: string }[] } = await app.result(id);
await app.stop();
