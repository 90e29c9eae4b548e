import {
  type Edge,
  edgeOf,
  edgeOfMonth,
  following,
  inWeek,
  later,
  onCalendar,
  onDate,
  type Period,
} from "./calendar.js";
import { noDay, optionalYear, type Rule, rule } from "./rule.js";

const words = (text: string) => text.split(/\s+/);
const WEEKDAYS = words("mon tue wed thu fri sat sun");
const MONTHS = words("jan feb mar apr may jun jul aug sep oct nov dec");
const CARDINALS = words(`one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen twenty`);
const ORDINALS = words(`first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
  fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`);
const OTHER_NUMBERS: Record<string, number> = { a: 1, "a couple of": 2, "a couple": 2, thirty: 30, thirtieth: 30 };

// "Thu" is left out: in Vietnamese it starts every weekday.
const WEEKDAY = "(monday|tue(?:s|sday)?|wed(?:nesday)?|thur(?:s|sday)?|fri(?:day)?|saturday|sunday)s?";
const MONTH = `(${words(`jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)?
  oct(?:ober)? nov(?:ember)? dec(?:ember)?`).join("|")})`;
const ORDINAL = `\\d{1,2}(?:st|nd|rd|th)|(?:twenty |thirty )?(?:${ORDINALS.join("|")})|thirtieth`;
const DATE = `(?:the )?(${ORDINAL}|\\d{1,2})`;
const YEAR = "(?: (?:of )?(20\\d\\d|next year))?";
const COUNT = `(\\d{1,3}|a couple(?: of)?|a|(?:twenty |thirty )?(?:${CARDINALS.join("|")})|thirty)`;
const EDGE = "(start|beginning|early|middle|mid|end|late)(?: of| in)?(?: the)?";
const PERIOD = "(week|month|quarter|year)";

const weekday = (name = "") => WEEKDAYS.indexOf(name.slice(0, 3));
const month = (name = "") => MONTHS.indexOf(name.slice(0, 3)) + 1;
const edge = (name = "end"): Edge => (/^mid/.test(name) ? "middle" : /end|late/.test(name) ? "end" : "start");

function number(text = ""): number {
  if (/^\d/.test(text)) return Number.parseInt(text, 10);
  const ofWord = (word: string) => OTHER_NUMBERS[word] ?? Math.max(CARDINALS.indexOf(word), ORDINALS.indexOf(word)) + 1;
  return OTHER_NUMBERS[text] ?? words(text).reduce((sum, word) => sum + ofWord(word), 0);
}

/** Deadlines in English, the more exact first. */
export const ENGLISH: readonly Rule[] = [
  rule(`${DATE} (?:of )?${MONTH}${YEAR}`, (today, date, name, year) =>
    onCalendar(today, number(date), month(name), optionalYear(today, year)),
  ),
  rule(`${MONTH} ${DATE}${YEAR}`, (today, name, date, year) =>
    onCalendar(today, number(date), month(name), optionalYear(today, year)),
  ),
  rule(`(${ORDINAL}) (?:of )?(this|next) month`, (today, date, which) =>
    onDate(today, number(date), which === "next" ? 1 : 0),
  ),
  noDay(`(?:last|every|${ORDINAL}) (?:${WEEKDAY}|${PERIOD})|ago|yesterday`),
  noDay(`half an? (?:day|${PERIOD})|and a half`),
  noDay(`(?:days?|weeks?) (?:before|after) (?!next|tomorrow)\\w+|${WEEKDAY} (?:before|after) (?:the|we)`),
  rule(`(?:the|\\w+day) (\\d{1,2}(?:st|nd|rd|th))|the (${ORDINAL})$`, (today, date, word) =>
    onDate(today, number(date ?? word)),
  ),

  rule(`${COUNT} weeks? (?:from|on) (?:this )?${WEEKDAY}`, (today, count, name) =>
    later(following(today, weekday(name)), number(count), "week"),
  ),
  rule(`${WEEKDAY} (?:(?:of )?(?:the )?week )?after next|week after next (?:on )?${WEEKDAY}`, (today, one, other) =>
    inWeek(today, 2, weekday(one ?? other)),
  ),
  rule(`${WEEKDAY} in ${COUNT} weeks?`, (today, name, count) => inWeek(today, number(count), weekday(name))),
  rule(
    `next (?:weeks? (?:on |by )?)?${WEEKDAY}|${WEEKDAY}(?: (?:of|morning|noon|afternoon|evening|night|eod))? next week`,
    (today, one, other) => inWeek(today, 1, weekday(one ?? other)),
  ),
  noDay(`${WEEKDAY} (?:of )?next month`),
  rule(`(?:this|today) ${WEEKDAY}|${WEEKDAY} (?:of )?this week`, (today, one, other) =>
    following(today - 1, weekday(one ?? other)),
  ),
  rule(`${COUNT} weeks? from tomorrow`, (today, count) => later(today + 1, number(count), "week")),
  rule("day after tomorrow", (today) => today + 2),
  rule("tomorrows?", (today) => today + 1),
  rule(WEEKDAY, (today, name) => following(today, weekday(name))),

  rule(`${COUNT} (?:working|business|work) ?days?`, (today, count) => later(today, number(count), "workday")),
  rule(`${COUNT} (day|week|month)s?`, (today, count, unit) => later(today, number(count), unit as "day")),
  rule("(24|48|72) ?(?:hours|h)", (today, hours) => today + Number(hours) / 24),
  rule("fortnight", (today) => today + 14),
  rule(`(?:${EDGE} )?week after next`, (today, part) => edgeOf(today, edge(part), "week", 2)),
  rule("(next )?weekend", (today, next) => inWeek(today, next ? 1 : 0, 6)),
  rule(`(?:${EDGE}|in|by) ${MONTH}${YEAR}`, (today, part, name, year) =>
    edgeOfMonth(today, edge(part), month(name), optionalYear(today, year)),
  ),
  rule(`(?:${EDGE} )?(this|next) ${PERIOD}`, (today, part, which, period) =>
    edgeOf(today, edge(part), period as Period, which === "next" ? 1 : 0),
  ),
  rule(`${EDGE} ${PERIOD}`, (today, part, period) => edgeOf(today, edge(part), period as Period, 0)),
  rule(`${PERIOD} end|eo([wmqy])`, (today, period, initial = "") => {
    const named = period ?? words("week month quarter year").find((name) => name.startsWith(initial));
    return edgeOf(today, "end", named as Period, 0);
  }),
  rule(
    "today|tonight|this (?:morning|afternoon|evening)|eod|cob|end of (?:the )?day|close of business",
    (today) => today,
  ),
];
