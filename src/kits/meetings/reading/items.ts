import { type DateOrder, resolveDue } from "../due/resolve.js";
import { namesNobody } from "../people/pronouns.js";
import { matchPeople, type Person } from "../people/roster.js";
import type { Doubt, MeetingItem } from "../result.js";
import type { Task } from "./tasks.js";

/** What settles a task's owner and day. */
export interface Circumstances {
  date: string;
  dateOrder: DateOrder;
  /** With nobody in it, any name that the transcript has will do. */
  people: readonly Person[];
}

/** Gives each task its owner and its day, or says why it needs a person's answer. */
export function itemsFrom(tasks: readonly Task[], { date, dateOrder, people }: Circumstances): MeetingItem[] {
  return tasks.map((task, index) => {
    const owners = task.owner === null ? [] : ownersFor(task.owner, people);
    const doubt = doubtOf(task, owners);
    const deadline = task.due ?? (task.isDueInQuote ? task.quote : null);
    return {
      number: index + 1,
      title: task.title,
      owner: owners.length === 1 ? (owners[0] ?? null) : null,
      due: deadline && resolveDue(deadline, date, dateOrder),
      quote: task.quote,
      at: task.at,
      status: doubt ? "unclear" : "pending",
      cardId: null,
      cardUrl: null,
      said: { owner: task.owner, due: task.due },
      doubt,
      candidates: owners.length > 1 ? owners : [],
    };
  });
}

function ownersFor(said: string, people: readonly Person[]): string[] {
  if (people.length > 0) return matchPeople(said, people).map(({ name }) => name);
  const isAnonymous = /^(?:speaker|unknown|người nói)[\s_]*\w{0,3}$/i.test(said);
  return namesNobody(said) || isAnonymous ? [] : [said];
}

function doubtOf({ position, owner }: Task, owners: readonly string[]): Doubt | null {
  if (position === null) return "quote-not-found";
  if (owners.length > 0) return owners.length === 1 ? null : "ambiguous-owner";
  return owner === null || namesNobody(owner) ? "no-owner" : "unknown-owner";
}
