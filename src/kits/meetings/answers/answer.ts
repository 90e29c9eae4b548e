import { z } from "zod";
import { MillraceError, shown, suggest } from "../../../index.js";
import { type DateOrder, resolveDue } from "../due/resolve.js";
import { matchPeople, type Person } from "../people/roster.js";
import type { MeetingItem } from "../result.js";
import { tidy } from "../transcripts/segment.js";

const words = z.string().max(200).transform(tidy).pipe(z.string().min(1));

/** The form of an `Answer`. */
export const answerSchema = z.strictObject({
  owner: words.optional().describe("Who will do it. It may be left out if the item has an owner."),
  due: words.nullish().describe('A day such as 2026-03-13, words such as "next Friday", or null for none.'),
  title: words.optional(),
  drop: z.boolean().optional().describe("True if it is not a task."),
});

/** What settles an unclear item: its owner, with any corrections, or that it is no task. */
export type Answer = { owner?: string; due?: string | null; title?: string; drop?: boolean };

/** What an answer is read against. Words such as "next Friday" count from the meeting's `date`. */
export interface Background {
  date: string;
  dateOrder: DateOrder;
  people: readonly Person[];
}

/** What an answer changes in its item. Throws `invalid-input` for one that does not settle it. */
export function changeFrom(answer: Answer, item: MeetingItem, background: Background): Partial<MeetingItem> {
  const { drop, owner, title = item.title, due } = answer;
  const settled = { doubt: null, candidates: [] };
  if (drop && [owner, answer.title, due].some((given) => given !== undefined)) {
    throw invalid("An answer that drops the item takes no owner, due or title.");
  }
  if (drop) return { ...settled, status: "dropped" };
  const named = owner === undefined ? item.owner : personNamed(owner, background.people);
  if (named === null) throw invalid("Give the item an owner, or drop it.");
  const day = due === undefined ? item.due : due && dayNamed(due, background);
  return { ...settled, status: "pending", title, owner: named, due: day };
}

function personNamed(name: string, people: readonly Person[]): string {
  if (people.length === 0) return name;
  const names = (some: readonly Person[]) => some.map((person) => person.name);
  const found = people.some((person) => person.name === name) ? [name] : names(matchPeople(name, people));
  if (found.length > 1) throw invalid(`${shown(name)} may be ${found.join(" or ")}. Give the full name.`);
  if (found[0]) return found[0];
  throw invalid(`${shown(name)} is not in the roster. ${suggest(name, names(people))}`);
}

function dayNamed(due: string, { date, dateOrder }: Background): string {
  const day = resolveDue(due, date, dateOrder);
  if (day) return day;
  throw invalid(`due must be a day such as ${date}, or words such as "next Friday", not ${shown(due)}.`);
}

function invalid(message: string): MillraceError {
  return new MillraceError("invalid-input", message);
}
