import { expect, test } from "vitest";
import { readable } from "../../src/app/logger.js";
import { project } from "../cli/cli.js";

const CONFIG = `
import { pipeline, Rejection } from "millrace";
export default {
  pipelines: [
    pipeline("orders").step("check", ({ log }) => {
      log.warn({ line: 7 }, "Odd \\x1b[2J line");
      throw new Rejection("no-lines", "The order has no lines");
    }),
  ],
};`;

test("the commands show what an earlier process measured and logged", async () => {
  const site = project({ "millrace.config.mjs": CONFIG });
  const [{ id }] = await site.json(["run", "orders"], { code: 1 });
  const commands = [
    ["stats", "--window", "hour"],
    ["dead", "causes"],
    ["runs", "logs", id],
    ["runs", "timeline", id],
    ["locks"],
    ["stats", "--pipeline", "order"],
  ];
  const [stats, causes, logs, timeline, locks, mistyped] = await Promise.all(commands.map((args) => site.run(args)));
  expect(stats.stdout).toMatch(
    /^orders: 0 unfinished runs, 1 dead letter. In the last hour: 1 started, 0 succeeded, 1 failed/,
  );
  expect(stats.stdout).toMatch(/check +0 +- +0\/0 +- +1 .*No worker is up/s);
  expect(causes.stdout).toMatch(/1 +orders +check +no-lines .* The order has no lines/);
  expect(logs.stdout).toMatch(/ warn {2}check#1 Odd {2}\[2J line \{"line":7\}\n$/);
  expect(timeline.stdout).toMatch(/check +failed +1 .* The order has no lines/);
  expect(locks).toMatchObject({ code: 0, stdout: "", stderr: "No lock is held.\n" });
  expect(mistyped).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "orders"?') });
});

test("on a terminal a log line reads as text, and obeys no escape code", () => {
  const fields = { run: "r1", step: "orders.check", file: "a \x1b[2J.pdf", err: { stack: "Error: Bad\n  at check" } };
  const line = JSON.stringify({ time: new Date().toISOString(), level: "warn", msg: "Odd\x1b[2J", ...fields });
  expect(readable(line, false).slice(9)).toBe(
    'warn  [orders.check] Odd [2J run=r1 file="a \\u001b[2J.pdf"\nError: Bad\n  at check\n',
  );
  expect(readable(line, true)).toContain("\x1b[33mwarn \x1b[0m");
});
