import { type Command, InvalidArgumentError } from "commander";
import { wholeNumber } from "../arguments.js";
import type { Invocation } from "../invocation.js";
import { note } from "../terminal/streams.js";

const MOST_TIMES = 10_000;

/** Adds `schedules next`, which needs no config and no ledger. */
export function addNext(schedules: Command, cli: Invocation): void {
  schedules
    .command("next <expression>")
    .description("print the next times of a Quartz or crontab expression, given in quotes")
    .option("--timezone <zone>", "such as Asia/Ho_Chi_Minh (default: this machine's)")
    .option("--after <time>", "an ISO time with its offset (default: now)", isoTime)
    .option("--count <n>", "how many", count, 5)
    .action(async (expression: string, flags: { timezone?: string; after?: number; count: number }) => {
      const { Timetable } = await import("../../triggers/schedule/cron/timetable.js");
      const times = new Timetable(expression, flags.timezone).upcoming(flags.after ?? Date.now(), flags.count);

      const local = new Intl.DateTimeFormat("en-GB", {
        timeZone: flags.timezone,
        dateStyle: "full",
        timeStyle: "long",
      });
      const isoTimes = times.map((time) => new Date(time).toISOString());
      const rows = times.map((time, index) => [isoTimes[index] as string, local.format(time)]);
      cli.table(isoTimes, ["time", "local time"], rows, "It never fires.");
      if (times.length > 0 && times.length < flags.count) note("It does not fire after that.");
    });
}

function isoTime(text: string): number {
  const day = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/.exec(text)?.[1];
  // `Date` would take 30 February for a day in March.
  if (day && new Date(day).toJSON()?.startsWith(day) && !Number.isNaN(Date.parse(text))) return Date.parse(text);
  throw new InvalidArgumentError("Expected a time like 2026-12-25T09:00:00+07:00 or 2026-12-25T02:00:00Z.");
}

function count(text: string): number {
  const number = wholeNumber(text);
  if (number >= 1 && number <= MOST_TIMES) return number;
  throw new InvalidArgumentError(`Expected a number from 1 to ${MOST_TIMES}.`);
}
