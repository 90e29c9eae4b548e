import { type Day, yearOf } from "./calendar.js";

/** One way to say a deadline. `resolve` gets the pattern's groups. */
export interface Rule {
  pattern: RegExp;
  resolve(today: Day, ...groups: (string | undefined)[]): Day;
}

/** A rule for whole words of folded text. */
export function rule(source: string, resolve: Rule["resolve"]): Rule {
  return { pattern: new RegExp(`(?<![\\w/])(?:${source})(?![\\w/])`), resolve };
}

/** A rule for words that sound like a deadline and give no day, so that no later rule takes a part of them. */
export function noDay(source: string): Rule {
  return rule(source, () => Number.NaN);
}

/** The year in a group that may be absent, and that holds digits or words for "next year". */
export function optionalYear(today: Day, words: string | undefined): number | undefined {
  return words === undefined ? undefined : Number(words) || yearOf(today) + 1;
}

/** The number in a group that may be absent. */
export function optionalNumber(digits: string | undefined): number | undefined {
  return digits === undefined ? undefined : Number(digits);
}
