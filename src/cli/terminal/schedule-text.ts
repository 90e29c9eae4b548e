import type { Page } from "../../engine/run.js";
import type { Schedule } from "../../engine/schedules.js";
import type { Invocation } from "../invocation.js";
import { note } from "./streams.js";
import { columns } from "./table.js";
import { localTime } from "./text.js";

const SOURCES = { config: "the config", edited: "the config, and edited since", api: "the API or the command line" };

/** Prints a page of schedules. */
export function printSchedules(cli: Invocation, page: Page<Schedule>): void {
  const rows = page.items.map(({ name, pipeline, cron, timezone, status, nextTimes: [next], lastRun, lastOutcome }) => [
    name,
    pipeline,
    `${cron} (${timezone})`,
    status,
    next ? localTime(next) : "",
    lastRun?.status ?? lastOutcome?.status ?? "",
  ]);
  const none = 'No schedules. Add one: millrace schedules add NAME --pipeline NAME --cron "0 2 * * *"';
  cli.table(page, ["name", "pipeline", "cron", "status", "next", "last run"], rows, none);
  if (page.nextCursor && !cli.flags.json) note(`For more, add --cursor "${page.nextCursor}"`);
}

/** A schedule in full. */
export function describeSchedule(schedule: Schedule): string {
  const { lastRun, lastOutcome, lastSuccessAt, missed, input } = schedule;
  const error = lastOutcome?.error;
  const facts = Object.entries({
    Schedule: schedule.name,
    Status: schedule.status,
    Pipeline: schedule.pipeline,
    Input: Object.keys(input).length > 0 && JSON.stringify(input),
    Cron: `${schedule.cron} (${schedule.timezone})`,
    Overlap: schedule.overlap,
    Missed: missed === "all" ? `all, up to ${schedule.maxMissed}` : missed,
    Lock: schedule.lock,
    Priority: schedule.priority?.toString(),
    "Expect every": schedule.expectEvery?.toString(),
    From: SOURCES[schedule.source],
    "Last run": lastRun && `${lastRun.id} ${lastRun.status}, started ${localTime(lastRun.createdAt)}`,
    "Last error": error && `${error.code} at ${error.step}: ${error.message}`,
    "Last success": lastSuccessAt && localTime(lastSuccessAt),
    Skipped: schedule.skipped > 0 && String(schedule.skipped),
  }).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return columns([...facts, ...schedule.nextTimes.map((time, index) => [index === 0 ? "Next" : "", localTime(time)])]);
}
