const END_OF_WORK = "17:00:00";

/** The day that it is in a zone at this time, as `2026-03-09`. */
export function dayIn(timezone: string, time: number): string {
  return new Date(time + offsetAt(timezone, time)).toISOString().slice(0, 10);
}

/** 17:00 on that day in that zone, in ISO 8601. */
export function endOfWork(day: string, timezone: string): string {
  const wallTime = Date.parse(`${day}T${END_OF_WORK}Z`);
  const roughly = wallTime - offsetAt(timezone, wallTime);
  return new Date(wallTime - offsetAt(timezone, roughly)).toISOString();
}

function offsetAt(timeZone: string, time: number): number {
  const text = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(time);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(text) ?? [];
  return (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
}
