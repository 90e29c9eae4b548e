import type { Schedule } from "millrace";

/** A schedule's terms as its form holds them: all as text. */
export type Draft = Record<
  | "name"
  | "pipeline"
  | "cron"
  | "timezone"
  | "input"
  | "overlap"
  | "missed"
  | "maxMissed"
  | "lock"
  | "priority"
  | "expectEvery",
  string
>;

const NUMBERS = ["maxMissed", "priority"];

/** What a new schedule starts from. */
export function newDraft(pipeline: string): Draft {
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  const blank = { name: "", input: "", maxMissed: "", lock: "", priority: "", expectEvery: "" };
  return { ...blank, pipeline, timezone, cron: "0 0 2 * * ?", overlap: "skip", missed: "once" };
}

/** A saved schedule, for its form. */
export function draftOf({ name, pipeline, cron, timezone, overlap, missed, lock = "", ...rest }: Schedule): Draft {
  const input = Object.keys(rest.input).length > 0 ? JSON.stringify(rest.input, null, 2) : "";
  const expectEvery = typeof rest.expectEvery === "number" ? `${rest.expectEvery}ms` : (rest.expectEvery ?? "");
  const numbers = { maxMissed: String(rest.maxMissed), priority: String(rest.priority ?? "") };
  return { name, pipeline, cron, timezone, overlap, missed, lock, input, expectEvery, ...numbers };
}

/**
 * The JSON body that saves these terms. An emptied one is null in an edit, which clears it, and is left out of a new
 * schedule. The input goes as it was typed, so that the server sees big numbers whole.
 */
export function bodyOf(terms: Partial<Draft>, isNew: boolean): string {
  const members = Object.entries(terms).flatMap(([term, typed]) => {
    const text = typed.trim();
    if (text === "") return isNew ? [] : `"${term}":null`;
    if (term === "input") return `"input":${text}`;
    return `"${term}":${JSON.stringify(NUMBERS.includes(term) ? Number(text) : text)}`;
  });
  return `{${members.join(",")}}`;
}
