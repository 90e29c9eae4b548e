import { z } from "zod";
import { RUN_STATUSES } from "../../engine/run.js";
import { MISSED, OVERLAPS, type Schedule } from "../../engine/schedules.js";
import { fields, runSchema, time } from "../schemas.js";

const required = {
  pipeline: z.string(),
  cron: z.string().describe("Six or seven fields are Quartz, and five are crontab."),
};

const defaulted = {
  input: z.record(z.string(), z.unknown()),
  timezone: z.string().describe("Default: the server's."),
  overlap: z.enum(OVERLAPS).describe("Default: `skip`."),
  missed: z.enum(MISSED).describe("Default: `once`."),
  maxMissed: z.int().describe("Default: 100."),
};

const optional = {
  lock: z.string().optional().describe("Schedules and runs that share a lock take turns."),
  priority: z.int().optional(),
  expectEvery: z.union([z.string(), z.number()]).optional().describe("Alerts when no run succeeds for this long."),
};

const settable = { ...z.object(defaulted).partial().shape, ...optional };
const clearable = Object.fromEntries(Object.entries(settable).map(([name, schema]) => [name, schema.nullish()]));

/** The body that adds a schedule. */
export const newSchedule = fields({ name: z.string(), ...required, ...settable, paused: z.boolean().optional() });

/** The body that edits one. Null returns a term to its default. */
export const scheduleChanges = fields({ ...z.object(required).partial().shape, ...clearable });

/** A schedule. */
export const scheduleSchema = z
  .object({
    name: z.string(),
    ...required,
    ...defaulted,
    ...optional,
    status: z.enum(["active", "paused", "finished", "undeclared"]),
    source: z.enum(["config", "edited", "api"]),
    nextTimes: z.array(time),
    lastRun: z.object({ id: z.string(), status: z.enum(RUN_STATUSES), createdAt: time }).optional(),
    lastOutcome: z
      .object({
        runId: z.string(),
        status: z.enum(["succeeded", "failed", "cancelled"]),
        at: time,
        error: runSchema.shape.error,
      })
      .optional(),
    lastSuccessAt: time.optional(),
    skipped: z.int(),
  })
  .meta({ id: "Schedule" }) satisfies z.ZodType<Schedule>;
