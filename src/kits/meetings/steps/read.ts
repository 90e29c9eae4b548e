import type { Settings } from "../options.js";
import { extract } from "../reading/extract.js";
import { itemsFrom } from "../reading/items.js";
import type { Notes } from "../reading/questions.js";
import { summarize } from "../reading/summarize.js";
import { transcriptOf } from "../recording/index.js";
import type { MeetingItem, Minutes } from "../result.js";
import { readHead, readItems } from "../store/read.js";
import { saveMinutes } from "../store/write.js";
import { teamNamed } from "../teams.js";
import { type Context, type Heard, meetingOf, readerFor } from "./context.js";

/** What `extract` adds to a run's data. */
export type Extracted = { items: MeetingItem[] };

/** The `summarize` step. Silence needs no model, and neither does a meeting that has its minutes. */
export async function summarizeStep(context: Context, settings: Settings): Promise<Notes> {
  const { id, state } = await meetingOf(context);
  const { segments, language } = transcriptOf(context.data);
  if (state === "new" && segments.length > 0) return summarize(segments, readerFor(context, settings, language));
  const { summary = "", decisions = [] } = (state === "new" ? undefined : await readHead(context.app.store, id)) ?? {};
  return { summary, decisions };
}

/** The `extract` step. It stores the minutes, so they can be read even while the tracker is down. */
export async function extractStep(context: Context<Notes>, settings: Settings): Promise<Extracted> {
  const { app, data, onCommit } = context;
  const { id, state } = await meetingOf(context);
  if (state !== "new") return { items: await readItems(app.store, id) };

  const { segments, language } = transcriptOf(data);
  const { people } = teamNamed(settings.teams, data.team);
  const tasks = segments.length > 0 ? await extract(segments, readerFor(context, settings, language)) : [];
  const items = itemsFrom(tasks, { date: data.recording.date, dateOrder: settings.dateOrder, people });
  if (!data.dryRun) onCommit((tx) => saveMinutes(tx, minutesOf(id, { ...data, items }), segments));
  return { items };
}

/** The minutes that a run's own data makes. */
export function minutesOf(id: string, data: Heard & Notes & Extracted): Minutes {
  const { title, date, dateSource, timezone, filename, duration } = data.recording;
  const { language, warnings } = transcriptOf(data);
  const { team = null, summary, decisions, items } = data;
  return {
    id,
    title,
    date,
    dateSource,
    timezone,
    language,
    team,
    filename,
    duration,
    summary,
    decisions,
    items,
    warnings,
  };
}
