import { fold } from "../text/words.js";
import { dayOf, isoOf, onCalendar } from "./calendar.js";
import { ENGLISH } from "./english.js";
import { noDay, optionalNumber, type Rule, rule } from "./rule.js";
import { settleAccents, VIETNAMESE } from "./vietnamese.js";

/** Its minutes would be read with the next word, as the `30 March` of `10:30 March 20`. */
const TIME_OF_DAY = /(?:(?<=\d)t|\b)\d\d?(?::\d\d|h\d\d\b| (?:gio|h) \d\d\b(?![/.-]\d| thang))/g;

/** How to read `01/02`: day first, or month first. */
export type DateOrder = "dmy" | "mdy";

/**
 * The day that a deadline in English or Vietnamese means, when it is said on `meetingDate`. Both days are as
 * `2026-03-09`. Null if the words give no day, or one that does not exist.
 */
export function resolveDue(words: string, meetingDate: string, dateOrder: DateOrder = "dmy"): string | null {
  return firstDeadline(plain(words), meetingDate, dateOrder)?.day ?? null;
}

/** Words that sound like a deadline, in lower case and without accents, and their day. */
export interface Mention {
  words: string;
  day: string | null;
}

/** Every deadline in some sentences, as `resolveDue` reads each. */
export function deadlinesIn(sentences: string, meetingDate: string, dateOrder: DateOrder): Mention[] {
  const within = (text: string): Mention[] => {
    const found = firstDeadline(text, meetingDate, dateOrder);
    return found ? [found, ...within(found.rest)] : [];
  };
  return sentences.split(/[,.;!?](?!\d)|\n/).flatMap((clause) => within(plain(clause)));
}

function firstDeadline(text: string, meetingDate: string, dateOrder: DateOrder) {
  for (const { pattern, resolve } of [...numericRules(dateOrder), ...ENGLISH, ...VIETNAMESE]) {
    const [words, ...groups] = pattern.exec(text) ?? [];
    if (words === undefined) continue;
    const day = resolve(dayOf(meetingDate), ...groups);
    return { words, day: Number.isNaN(day) ? null : isoOf(day), rest: text.replace(pattern, "|") };
  }
  return undefined;
}

/** The text as the rules read it. */
function plain(text: string): string {
  return fold(settleAccents(text.normalize("NFC").toLowerCase()))
    .replace(TIME_OF_DAY, " ")
    .replace(/['’]/g, "")
    .replace(/(?<=\d),(?=\d )/g, ".")
    .replace(/[^\w/.-]|(?<!\d)[/.-]|[/.-](?!\d)/g, " ")
    .replace(/ +/g, " ")
    .trim();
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
    noDay("\\d+\\.\\d (?:days?|weeks?|months?|ngay|tuan|thang)"),
  ];
}
