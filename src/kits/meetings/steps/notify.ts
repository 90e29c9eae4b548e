import { Rejection } from "../../../index.js";
import type { Notes } from "../reading/questions.js";
import { transcriptOf } from "../recording/index.js";
import type { MeetingResult, Minutes } from "../result.js";
import { readMeeting, readTold } from "../store/read.js";
import { markDone, markTold } from "../store/write.js";
import { type Teams, teamNamed } from "../teams.js";
import { cardFor, transcriptText } from "../writing/item-text.js";
import { summaryMessage } from "../writing/messages.js";
import { type Context, meetingOf } from "./context.js";
import { type Extracted, minutesOf } from "./read.js";

/** The `notify` step. It tells the team once for each meeting, and returns the run's result. */
export async function notifyStep(context: Context<Notes & Extracted>, teams: Teams): Promise<MeetingResult> {
  if (context.data.dryRun) return preview(context, teams);
  const { app, onCommit } = context;
  const { id, state, isOwn } = await meetingOf(context);
  const meeting = await readMeeting(app.store, id);
  if (!meeting) throw new Rejection("not-found", `The meeting ${id} has been deleted.`);
  const { pipeline, runId, createdAt, segments, transcript, ...minutes } = meeting;

  if (state !== "done") {
    await tell(context, teamNamed(teams, minutes.team).channels, minutes);
    onCommit((tx) => markDone(tx, id));
  }
  return { ...minutes, transcript, duplicate: !isOwn };
}

/** The store remembers who has been told, because a run that takes over knows nothing of this one's messages. */
async function tell({ app, once, notify }: Context, channels: readonly string[], minutes: Minutes): Promise<void> {
  const told = await readTold(app.store, minutes.id);
  const waiting = [...new Set(channels)].filter((channel) => !told.includes(channel));
  if (waiting.length === 0) return;
  // An answer may change the items between attempts, and a changed message would go out a second time.
  const message = await once("message", () => summaryMessage(minutes));
  const outcomes = await Promise.allSettled(
    waiting.map(async (channel) => {
      await notify(channel, message);
      await app.store.transaction((tx) => markTold(tx, minutes.id, channel));
    }),
  );
  const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
  // As in `notify`, an outage gets its retries before another channel's refusal ends the run.
  if (errors.length > 0) throw errors.find((error) => !(error instanceof Rejection)) ?? errors[0];
}

function preview({ runId, data }: Context<Notes & Extracted>, teams: Teams): MeetingResult {
  const { people, channels } = teamNamed(teams, data.team);
  const minutes = minutesOf(runId, data);
  const cards = minutes.items
    .filter(({ status }) => status === "pending")
    .map((item) => cardFor(minutes, item, people))
    .map(({ title, description, owner, due }) => ({ title, description, owner: owner.name, due }));
  const { title, text } = summaryMessage(minutes);
  const transcript = transcriptText(transcriptOf(data).segments);
  return { ...minutes, transcript, duplicate: false, dryRun: { cards, messages: [{ to: channels, title, text }] } };
}
