import { Rejection } from "../../../index.js";
import type { Notes } from "../reading/questions.js";
import { transcriptOf } from "../recording/index.js";
import type { MeetingResult } from "../result.js";
import { readMeeting } from "../store/read.js";
import { markDone } from "../store/write.js";
import { type Teams, teamNamed } from "../teams.js";
import { cardFor, transcriptText } from "../writing/item-text.js";
import { summaryMessage } from "../writing/messages.js";
import { type Context, meetingOf } from "./context.js";
import { type Extracted, minutesOf } from "./read.js";

/** The `notify` step. It tells the team once for each meeting, and returns the run's result. */
export async function notifyStep(context: Context<Notes & Extracted>, teams: Teams): Promise<MeetingResult> {
  if (context.data.dryRun) return preview(context, teams);
  const { app, once, notify, onCommit } = context;
  const { id, state, isOwn } = await meetingOf(context);
  const meeting = await readMeeting(app.store, id);
  if (!meeting) throw new Rejection("not-found", `The meeting ${id} has been deleted.`);
  const { pipeline, runId, createdAt, segments, transcript, ...minutes } = meeting;

  if (state !== "done") {
    const { channels } = teamNamed(teams, minutes.team);
    // An answer may change the items between attempts, and a changed message would go out a second time.
    if (channels.length > 0) await notify(channels, await once("message", () => summaryMessage(minutes)));
    onCommit((tx) => markDone(tx, id));
  }
  return { ...minutes, transcript, duplicate: !isOwn };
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
