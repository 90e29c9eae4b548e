import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type Client, MillraceError, Rejection, type RunId, shown } from "../../../index.js";
import { settingsOf } from "../registry.js";
import type { MeetingItem, MeetingRecord } from "../result.js";
import { linkRun } from "../store/write.js";
import { type Answer, answerSchema } from "./answer.js";
import { answersOf, hasGivenUp, review } from "./pipeline.js";

/** Checks an answer and starts its run, keyed by the item. A repeat returns the first run. */
export async function submitAnswer(
  app: Client,
  meeting: MeetingRecord,
  number: number,
  given: Answer,
): Promise<RunId<MeetingItem>> {
  if (!meeting.items.some((item) => item.number === number)) {
    throw new MillraceError("not-found", `The meeting ${shown(meeting.id)} has no item ${shown(number)}.`);
  }
  const name = answersOf(meeting.pipeline);
  const input = { meeting: meeting.id, item: number, answer: parsed(given) };

  // An answer whose run failed or was cancelled gives way to the next, whose key names that run.
  let key = `${meeting.id}/${number}`;
  let id = await app.causedBy(name, key);
  while (id !== undefined && (await hasGivenUp(app, id))) {
    key = `${meeting.id}/${number}/${id}`;
    id = await app.causedBy(name, key);
  }
  if (id === undefined) {
    await review(app, settingsOf(app, meeting.pipeline), input).catch((error) => {
      throw error instanceof Rejection ? new MillraceError("conflict", error.message) : error;
    });
    const { id: runId } = await app.submit(name, { input, cause: { key, keep: "30d" } });
    await app.store.transaction((tx) => linkRun(tx, meeting.id, runId));
    id = runId;
  }
  if (isDeepStrictEqual({ ...(await app.details(id)).input }, input)) return id as RunId<MeetingItem>;
  throw new MillraceError("conflict", `Item ${number} already has another answer, in run ${id}.`);
}

function parsed(given: Answer): Answer {
  const { data, error } = answerSchema.safeParse(given);
  // The trip through JSON leaves out undefined fields, as storing it does.
  if (data) return JSON.parse(JSON.stringify(data));
  throw new MillraceError("invalid-input", `The answer is not valid. ${z.prettifyError(error).replace(/\s+/g, " ")}`);
}
