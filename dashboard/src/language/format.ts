import { language, say, type Translations } from "./language";

const UNITS: { ms: number; short: Translations; unit: Intl.RelativeTimeFormatUnit }[] = [
  { ms: 86_400_000, short: ["d", "ngày"], unit: "day" },
  { ms: 3_600_000, short: ["h", "giờ"], unit: "hour" },
  { ms: 60_000, short: ["min", "phút"], unit: "minute" },
  { ms: 1000, short: ["s", "giây"], unit: "second" },
];

/** What stands where there is no figure. */
export const NONE = "–";

function locale(): string {
  return (
    navigator.languages.find((tag) => tag.startsWith(`${language.get()}-`) && !tag.includes("@")) ?? language.get()
  );
}

/** Such as `1,200` or `1.200`. */
export function number(value: number, maximumFractionDigits = 0): string {
  return value.toLocaleString(language.get(), { maximumFractionDigits });
}

/** A number that must fit a badge, such as `12K`. */
export function compact(value: number): string {
  return value < 10_000 ? number(value) : value.toLocaleString(language.get(), { notation: "compact" });
}

/** For English phrases: `1 run`, `1,200 runs`. */
export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A share from 0 to 1, such as `98%`. */
export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

const rounded = (value: number) => number(value, value < 10 ? 1 : 0);

/** Such as `80 ms`, `1.5 s` or `4 phút`. */
export function duration(ms: number): string {
  const unit = UNITS.find((each) => ms >= each.ms * 0.9995);
  return unit ? `${rounded(ms / unit.ms)}\u00a0${say(unit.short)}` : `${number(Math.max(0, ms))}\u00a0ms`;
}

/** A throughput, in the shortest unit that does not make it a small fraction. */
export function rate(perSecond: number): string {
  const unit = UNITS.findLast((each) => perSecond === 0 || (perSecond * each.ms) / 1000 >= 0.5);
  const { ms, short } = unit ?? { ms: 86_400_000, short: ["d", "ngày"] };
  return `${rounded((perSecond * ms) / 1000)}/${say(short)}`;
}

/** Such as `1.2 MB`. */
export function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${rounded(bytes / 1000 ** power)}\u00a0${["B", "kB", "MB", "GB"][power]}`;
}

/** Such as `5 minutes ago` or `in 2 hours`. */
export function relative(iso: string, now: number): string {
  const ahead = Date.parse(iso) - now;
  const unit = UNITS.find((each) => Math.abs(ahead) >= each.ms);
  if (!unit || (ahead < 0 && ahead > -5000)) return say(["just now", "vừa xong"]);
  return new Intl.RelativeTimeFormat(locale()).format(Math.round(ahead / unit.ms), unit.unit);
}

/** Vietnamese writes `25/12/2026`. In English that order is ambiguous, so the month is named. */
function calendarDay(): Intl.DateTimeFormatOptions {
  const isNumeric = language.get() === "vi";
  return { day: isNumeric ? "2-digit" : "numeric", month: isNumeric ? "2-digit" : "short", year: "numeric" };
}

/** A moment in full, in the browser's zone unless another is named. */
export function dateTime(iso: string, timeZone?: string): string {
  const day = { weekday: "short", ...calendarDay() } as const;
  const time = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" } as const;
  return new Date(iso).toLocaleString(locale(), { ...day, ...time, timeZone });
}

/** Such as `14:05`, or `14:05:09`. */
export function timeOfDay(iso: string, timeStyle: "short" | "medium" = "short"): string {
  return new Date(iso).toLocaleTimeString(locale(), { timeStyle, hourCycle: "h23" });
}

/** A calendar day such as `2026-03-09`, which no zone may shift. */
export function day(date: string): string {
  return new Date(date).toLocaleDateString(locale(), { ...calendarDay(), timeZone: "UTC" });
}

/** A place in a recording, such as `12:05` or `1:02:05`. */
export function offset(seconds: number): string {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) => String(Math.floor(part)));
  return parts
    .map((part) => part.padStart(2, "0"))
    .join(":")
    .replace(/^00:|^0/, "");
}
