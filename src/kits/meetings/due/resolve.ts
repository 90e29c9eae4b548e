import { fold } from "../text/words.js";
import { dayOf, isoOf, onCalendar } from "./calendar.js";
import { ENGLISH } from "./english.js";
import { optionalNumber, type Rule, rule } from "./rule.js";
import { settleAccents, VIETNAMESE } from "./vietnamese.js";

/** How to read `01/02`: day first, or month first. */
export type DateOrder = "dmy" | "mdy";

/**
 * The day that a deadline in English or Vietnamese means, when it is said on `meetingDate`. Both days are as
 * `2026-03-09`. Null if the words give no day, or one that does not exist.
 */
export function resolveDue(words: string, meetingDate: string, dateOrder: DateOrder = "dmy"): string | null {
  const text = fold(settleAccents(words.normalize("NFC").toLowerCase()))
    .replace(/['’]/g, "")
    .replace(/[^\w/.-]|(?<!\d)[/.-]|[/.-](?!\d)/g, " ")
    .replace(/ +/g, " ")
    .trim();
  for (const { pattern, resolve } of [...numericRules(dateOrder), ...ENGLISH, ...VIETNAMESE]) {
    const [found, ...groups] = pattern.exec(text) ?? [];
    if (found === undefined) continue;
    const day = resolve(dayOf(meetingDate), ...groups);
    return Number.isNaN(day) ? null : isoOf(day);
  }
  return null;
}

function numericRules(dateOrder: DateOrder): Rule[] {
  const inOrder: Rule["resolve"] = (today, first, second, year) => {
    const [one, other] = [Number(first), Number(second)];
    const isMonthFirst = other > 12 || (dateOrder === "mdy" && one <= 12);
    return onCalendar(today, isMonthFirst ? other : one, isMonthFirst ? one : other, optionalNumber(year));
  };
  return [
    rule("(20\\d\\d)[-/](\\d\\d?)[-/](\\d\\d?)", (today, year, month, date) =>
      onCalendar(today, Number(date), Number(month), Number(year)),
    ),
    rule("(\\d\\d?)/(\\d\\d?)(?:/((?:20)?\\d\\d))?", inOrder),
    rule("(\\d\\d?)[-.](\\d\\d?)[-.](20\\d\\d)", inOrder),
  ];
}
