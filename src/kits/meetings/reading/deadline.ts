import { type DateOrder, deadlinesIn, resolveDue } from "../due/resolve.js";
import { mentions } from "../text/words.js";

/** A task's deadline as the model gave it, with what was really said. */
export interface Deadline {
  words: string;
  quote: string;
  /** The lines around the quote. */
  nearby: string;
}

/** Whether the model copied the words, and did not make up its own or work out a date. */
export function wasSaid({ words, nearby }: Deadline): boolean {
  return mentions(nearby, words);
}

/** The day that the transcript bears out, for a meeting on `date`. Where it leaves a choice, there is none. */
export function dayDue(deadline: Deadline, date: string, dateOrder: DateOrder): string | null {
  const { words, quote, nearby } = deadline;
  const found = (text: string) => deadlinesIn(text, date, dateOrder);
  const daysIn = (text: string) => [...new Set(found(text).flatMap(({ day }) => day ?? []))];
  const claimed = resolveDue(words, date, dateOrder);
  if (claimed !== null && wasSaid(deadline)) {
    // A model may copy only the "Friday" of "next Friday".
    const core = found(words).find(({ day }) => day === claimed)?.words ?? words;
    const wholes = found(mentions(quote, words) ? quote : nearby).filter((each) => mentions(each.words, core));
    return onlyOne(wholes.map(({ day }) => day)) ?? claimed;
  }
  if (wasSaid(deadline)) return null;

  const quoted = daysIn(quote);
  if (quoted.length === 1) return onlyOne(quoted);
  return (quoted.length > 0 ? quoted : daysIn(nearby)).find((day) => day === claimed) ?? null;
}

function onlyOne(days: readonly (string | null)[]): string | null {
  return new Set(days).size === 1 ? (days[0] ?? null) : null;
}
