import { z } from "zod";
import {
  type DeadLetterCause,
  type HeldLock,
  LINE_LEVELS,
  type LogLine,
  type TimelineEntry,
} from "../engine/monitor/inspection.js";
import { RUN_STATUSES } from "../engine/run.js";

const time = z.string().meta({ format: "date-time" });
const turn = z.object({ id: z.string(), pipeline: z.string(), step: z.string().nullable(), createdAt: time });

/** The dead letters of one cause. */
export const causeSchema = z.object({
  pipeline: z.string(),
  step: z.string(),
  code: z.string(),
  count: z.int(),
  latest: z.object({ id: z.string(), message: z.string(), failedAt: time }),
}) satisfies z.ZodType<DeadLetterCause>;

/** A held lock. */
export const lockSchema = z.object({
  name: z.string(),
  holder: turn.extend({ failed: z.boolean() }).nullable().describe("Null if its pipeline was left out."),
  waiting: z.int(),
  line: z.array(turn).describe("The first ten that wait."),
}) satisfies z.ZodType<HeldLock>;

/** A step of a run, or one item of it. */
export const timelineEntrySchema = z.object({
  step: z.string(),
  item: z.int().optional(),
  status: z.enum([...RUN_STATUSES, "skipped"]),
  attempts: z.int(),
  queuedAt: time.optional(),
  startedAt: time.optional(),
  finishedAt: time.optional(),
  until: time.optional(),
  progress: z.object({ done: z.number(), total: z.number().optional(), message: z.string().optional() }).optional(),
  failures: z.array(
    z.object({
      attempt: z.int(),
      at: time,
      error: z.object({ code: z.string(), message: z.string(), stack: z.string().optional() }),
    }),
  ),
}) satisfies z.ZodType<TimelineEntry>;

/** A line of a run's log. */
export const logLineSchema = z.object({
  id: z.string().describe("As a cursor, it gives the lines after this one."),
  at: time,
  level: z.enum(LINE_LEVELS),
  step: z.string(),
  item: z.int().optional(),
  attempt: z.int(),
  message: z.string(),
  fields: z.record(z.string(), z.unknown()).optional(),
}) satisfies z.ZodType<LogLine>;
