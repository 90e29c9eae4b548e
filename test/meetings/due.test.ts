import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { resolveDue } from "../../src/kits/meetings/due/resolve.js";
import { dayIn, endOfWork } from "../../src/kits/meetings/due/zone.js";
import { fold } from "../../src/kits/meetings/text/words.js";
import { DAY } from "../support/fake-clock.js";

/** Said on Wednesday 11 March 2026. */
const CASES = {
  "2026-03-11": ["today", "by EOD", "this Wednesday", "chiều nay", "trong hôm nay", "tối nay"],
  "2026-03-12": ["tomorrow morning", "within 24 hours", "ngày mai", "mai", "sáng mai", "thứ Năm", "tối mai"],
  "2026-03-13": ["Friday", "by this Friday", "end of the week", "the day after tomorrow", "in a couple of days"],
  "2026-03-13 ": ["thứ Sáu", "thứ 6 tuần này", "T6", "thứ Sáu tới", "cuối tuần", "ngày kia", "mốt", "2 ngày nữa"],
  "2026-03-15": ["the weekend", "the 15th", "mid-March", "Chủ nhật", "ngày 15", "giữa tháng", "ngày mười lăm"],
  "2026-03-16": [
    "Monday",
    "early next week",
    "in three working days",
    "đầu tuần sau",
    "thứ hai tuần sau",
    "3 ngày làm việc",
  ],
  "2026-03-18": ["Wednesday", "in a week", "thứ Tư tuần tới", "một tuần nữa"],
  "2026-03-20": ["Next Friday", "Friday next week", "next week", "a week from Friday", "March 20th", "20/3", "3/20"],
  "2026-03-20 ": [
    "thứ Sáu tuần sau",
    "thu sau tuan sau",
    "tuần sau, thứ Sáu",
    "trước 5h chiều thứ 6 tuần sau",
    "tuần sau",
  ],
  "2026-03-20  ": ["10:30 March 20", "Friday 20th", "2026-03-20T17:00", "10:30 ngày 20", "5 giờ 30 ngày 20", "9h 20/3"],
  "2026-03-20   ": ["thứ Sáu, ngày 20", "thứ Sáu cuối tuần sau", "9h 20 tháng 3"],
  "2026-03-11 ": ["today, Wednesday", "hôm nay thứ Tư"],
  "2027-04-15": ["April 15 next year", "15 tháng 4 năm sau", "mid-April 2027", "giữa tháng 4 năm 2027"],
  "2026-03-21": ["the twenty-first of March", "ngày hai mươi mốt tháng ba", "21.03.2026", "2026-03-21"],
  "2026-03-25": ["in two weeks", "a fortnight", "hai tuần nữa", "hai tuần sau"],
  "2026-03-27": ["Friday after next", "the week after next", "thứ Sáu tuần sau nữa"],
  "2026-03-31": ["end of the month", "end of the quarter", "EOM", "cuối tháng", "trong tháng này", "cuối quý"],
  "2026-04-05": ["5 April", "the 5th", "5th of next month", "5/4", "mùng 5 tháng 4", "ngày 5 tháng sau"],
  "2026-04-30": ["next month", "by April", "tháng sau", "cuối tháng Tư"],
  "2026-06-30": ["end of June", "tháng sáu", "cuối tháng 6"],
  "2026-03-01": ["March 1", "early March 1st"],
  "2027-01-05": ["Jan 5", "5 tháng 1", "ngày 5 tháng 1 năm 2027", "5/1/27"],
};

test.each(Object.entries(CASES).flatMap(([day, phrases]) => phrases.map((phrase) => [phrase, day.trim()])))(
  "%s is %s",
  (phrase, day) => expect(resolveDue(phrase, "2026-03-11")).toBe(day),
);

test.each([
  ...["soon", "ASAP", "before the next meeting", "last Friday", "two days before the launch", "31/2", "February 30"],
  ...["the first Monday of April", "every Friday", "we may", "sau Tết", "tuần trước", "chị Mai gửi", "anh Tuấn sau đó"],
  ...["15 tháng 13", "cuối tháng 13", ""],
  ...["in 1.5 weeks", "1,5 tuần", "a week and a half", "một tháng rưỡi", "thứ Hai đầu tháng sau"],
])("%j gives no day", (phrase) => expect(resolveDue(phrase, "2026-03-11")).toBeNull());

test("dateOrder settles only what is ambiguous", () => {
  expect(["5/4", "25/4"].map((words) => resolveDue(words, "2026-03-11", "mdy"))).toEqual(["2026-05-04", "2026-04-25"]);
});

describe("on any day", () => {
  const ENGLISH = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
  const VIETNAMESE = ["Chủ nhật", "thứ Hai", "thứ Ba", "thứ Tư", "thứ Năm", "thứ Sáu", "thứ Bảy"];
  const iso = (time) => new Date(time).toISOString().slice(0, 10);
  const days = fc.integer({ min: 11_000, max: 40_000 }).map((day) => iso(day * DAY));
  const gap = (from, to) => (Date.parse(to) - Date.parse(from)) / DAY;
  const holds = (...parts) => fc.assert(fc.property(...parts), { numRuns: 300 });

  test("next week's weekday is that weekday in the next week from Monday, however it is written", () => {
    holds(days, fc.nat(6), (today, weekday) => {
      const due = resolveDue(`next ${ENGLISH[weekday]}`, today);
      const toNextMonday = 7 - ((new Date(today).getUTCDay() + 6) % 7);
      expect(gap(today, due)).toBe(toNextMonday + ((weekday + 6) % 7));
      const words = `trước ${VIETNAMESE[weekday]} tuần sau`;
      for (const form of [words, fold(words), words.normalize("NFD"), words.toUpperCase()]) {
        expect(resolveDue(form, today)).toBe(due);
      }
    });
  });

  test("a bare weekday is within the next seven days", () => {
    holds(days, fc.nat(6), fc.constantFrom(ENGLISH, VIETNAMESE), (today, weekday, names) => {
      const due = resolveDue(names[weekday], today);
      expect([new Date(due).getUTCDay(), gap(today, due) >= 1 && gap(today, due) <= 7]).toEqual([weekday, true]);
    });
  });

  test("a count of days, and a date within the year, come back as they went", () => {
    holds(days, fc.integer({ min: 1, max: 300 }), (today, count) => {
      const due = new Date(Date.parse(today) + count * DAY);
      const [date, month] = [due.getUTCDate(), due.getUTCMonth() + 1];
      const named = due.toLocaleDateString("en-US", { month: "long", day: "numeric", timeZone: "UTC" });
      for (const words of [
        `in ${count} days`,
        `${count} ngày nữa`,
        named,
        `${date}/${month}`,
        `ngày ${date} tháng ${month}`,
      ]) {
        expect(resolveDue(words, today), words).toBe(iso(due));
      }
    });
  });

  test("the edge of a period is never past", () => {
    const edges = fc.constantFrom("start of the", "middle of the", "end of the", "end of next");
    holds(days, edges, fc.constantFrom("week", "month", "quarter", "year"), (today, edge, period) => {
      expect(gap(today, resolveDue(`${edge} ${period}`, today))).toBeGreaterThanOrEqual(0);
    });
  });

  test("any jumble of date words gives a real day or none", () => {
    const vocabulary = [...new Set(Object.values(CASES).flat().join(" ").split(" ")), "0", "999"];
    holds(days, fc.array(fc.constantFrom(...vocabulary), { maxLength: 6 }), (today, words) => {
      const due = resolveDue(words.join(" "), today);
      expect(due).toBe(due && iso(Date.parse(due)));
    });
  });

  test("a card falls due at 17:00 of its day in the meeting's zone", () => {
    holds(days, fc.constantFrom("Asia/Ho_Chi_Minh", "America/Los_Angeles", "Pacific/Auckland"), (day, timeZone) => {
      const time = new Date(endOfWork(day, timeZone));
      expect([time.toLocaleString("sv", { timeZone }), dayIn(timeZone, +time)]).toEqual([`${day} 17:00:00`, day]);
    });
  });
});
