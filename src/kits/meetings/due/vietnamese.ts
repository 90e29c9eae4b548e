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

const DIGITS: Record<string, number> = {
  mot: 1,
  hai: 2,
  ba: 3,
  bon: 4,
  tu: 4,
  nam: 5,
  lam: 5,
  bay: 7,
  tam: 8,
  chin: 9,
};
const EDGES: Record<string, Edge> = { dau: "start", giua: "middle", cuoi: "end" };
const PERIODS: Record<string, Period> = { tuan: "week", thang: "month", quy: "quarter", nam: "year" };

const DIGIT = `${Object.keys(DIGITS).join("|")}|6`;
const NUMBER = `((?:hai |ba )?muoi(?: (?:${DIGIT})(?<!nam(?= (?:20\\d\\d|sau|toi|nay))))?|\\d{1,3}|${DIGIT})`;
const WEEKDAY = "(thu (?:[2-7]|hai|ba|tu|nam|sau|bay)|t[2-7]|chu nhat|cn)";
const WHICH = "(sau nua|toi nua|sau|toi|ke tiep|nay)";
const YEAR = "(?: (?:nam )?(20\\d\\d|nam sau|nam toi|sang nam))?";
const EDGE = "(?:(dau|giua|cuoi) )?";

/** Sets apart words that only their accents tell from others, as `tháng sáu` (June) from `tháng sau` (next month). */
export function settleAccents(lowerCase: string): string {
  return lowerCase
    .replace(/(?<!\p{L})sáu(?!\p{L})/gu, "6")
    .replace(/(?<!\p{L}|mươi )mốt(?!\p{L})/gu, "ngày kia")
    .replace(/(?<!\p{L})(?:tôi|từ|làm|tạm|bà|tuấn|thắng|thử)(?!\p{L})/gu, "_");
}

function number(text = ""): number {
  const digit = (word: string) => DIGITS[word] ?? Number(word);
  const [tens, units] = text.split("muoi").map((word) => word.trim());
  return units === undefined ? digit(text) : digit(tens || "1") * 10 + digit(units || "0");
}

/** `thứ Hai`, the second day, is Monday. */
function weekday(name = ""): number {
  if (name.startsWith("c")) return 6;
  return name === "thu sau" ? 4 : number(name.replace(/^thu |^t/, "")) - 2;
}

const ahead = (which = "nay") => (which === "nay" ? 0 : which.endsWith("nua") ? 2 : 1);

/** Deadlines in Vietnamese, with or without accents, the more exact first. */
export const VIETNAMESE: readonly Rule[] = [
  rule(`(?<!thu )${NUMBER} thang ${NUMBER}${YEAR}`, (today, date, month, year) =>
    onCalendar(today, number(date), number(month), optionalYear(today, year)),
  ),
  rule("ngay (\\d{1,2})[-.](\\d{1,2})", (today, date, month) => onCalendar(today, Number(date), Number(month))),
  rule(`(?:ngay|mung|mong) ${NUMBER} thang ${WHICH}|(1[3-9]|[23]\\d) thang ${WHICH}`, (today, ...groups) => {
    const [date, which] = groups.filter(Boolean);
    return onDate(today, number(date), ahead(which));
  }),
  noDay("(?:tuan|thang) (?:truoc|roi|vua roi)|hom qua|hang (?:tuan|thang|ngay)|am lich"),
  rule(`${WEEKDAY} (?:tuan ${WHICH} )?(?:ngay|mung|mong) (\\d\\d?)`, (today, _name, _which, date) =>
    onDate(today, number(date)),
  ),
  noDay(`${WEEKDAY} (?:dau |giua |cuoi |cung |tien |cua )*thang \\w+|(?:tuan|thang) ruoi`),

  rule(`${WEEKDAY} (?:cua |trong |dau |giua |cuoi )?tuan ${WHICH}`, (today, name, which) =>
    inWeek(today, ahead(which), weekday(name)),
  ),
  rule(`tuan ${WHICH} (?:\\w+ )?${WEEKDAY}`, (today, which, name) => inWeek(today, ahead(which), weekday(name))),
  rule(`${WEEKDAY} ${NUMBER} tuan (?:nua|sau)`, (today, name, count) => inWeek(today, number(count), weekday(name))),
  rule(`${WEEKDAY} nay|(?:hom|sang|trua|chieu|toi) nay ${WEEKDAY}`, (today, one, other) =>
    following(today - 1, weekday(one ?? other)),
  ),
  rule(`${WEEKDAY} sau$`, (today, name) => inWeek(today, 1, weekday(name))),
  rule(WEEKDAY, (today, name) => following(today, weekday(name))),
  rule("(?:ngay|sang|trua|chieu) kia", (today) => today + 2),
  // Mai is a name too, so alone it counts only as the whole deadline.
  rule("(?:ngay|sang|trua|chieu|toi|dem) mai|^(?:truoc |trong |han )?mai$", (today) => today + 1),

  rule(`${NUMBER} ngay (?:_|lam) viec`, (today, count) => later(today, number(count), "workday")),
  rule(`${NUMBER} (ngay|hom|tuan|thang)(?! nay)`, (today, count, unit) =>
    later(today, number(count), unit === "tuan" ? "week" : unit === "thang" ? "month" : "day"),
  ),
  rule("nua thang", (today) => today + 15),
  rule(`(?:ngay|mung|mong) ${NUMBER}`, (today, date) => onDate(today, number(date))),
  rule(`${EDGE}thang ${NUMBER}${YEAR}`, (today, edge = "", month, year) =>
    edgeOfMonth(today, EDGES[edge] ?? "end", number(month), optionalYear(today, year)),
  ),
  rule(`${EDGE}(tuan|thang|quy|nam) ${WHICH}`, (today, edge = "", period = "", which) =>
    edgeOf(today, EDGES[edge] ?? "end", PERIODS[period] ?? "week", ahead(which)),
  ),
  rule("sang (tuan|thang)", (today, period = "") => edgeOf(today, "end", PERIODS[period] ?? "week", 1)),
  rule("(dau|giua|cuoi|trong|het) (tuan|thang|quy|nam)", (today, edge = "", period = "") =>
    edgeOf(today, EDGES[edge] ?? "end", PERIODS[period] ?? "week", 0),
  ),
  rule("(?:hom|bua|sang|trua|chieu|toi|dem) nay|(?:trong|cuoi|het) ngay", (today) => today),
];
