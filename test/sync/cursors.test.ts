import { expect, test } from "vitest";
import { cursorOf, higher } from "../../src/kits/sync/fetch/cursor.js";
import { fillText } from "../../src/kits/sync/http/template.js";
import { paged, reply } from "../support/fakes/partner.js";
import { syncRig, units } from "./rig.js";

const facts = {
  now: Date.parse("2026-03-31T18:30:05.250Z"),
  timezone: "Asia/Ho_Chi_Minh",
  cursor: { text: "2026-03-01T10:00:00+07:00" },
};

test.each([
  ["{{now}}", "2026-03-31T18:30:05.250Z"],
  ["{{today}}", "2026-04-01"],
  ["{{ yesterday }}", "2026-03-31"],
  ["{{today-7d:dd/MM/yyyy}}", "25/03/2026"],
  ["{{today:iso}}", "2026-03-31T17:00:00.000Z"],
  ["{{now-90m:YYYY-MM-DD'T'HH:mm:ss.SSSXXX}}", "2026-04-01T00:00:05.250+07:00"],
  ["{{now:epoch}}", "1774981805"],
  ["updated ge {{cursor}}", "updated ge 2026-03-01T10:00:00+07:00"],
  ["{{cursor-5m:yyyy-MM-dd HH:mm}}", "2026-03-01 09:55"],
])("%s is filled as %s", (template, expected) => {
  expect(fillText(template, facts)).toBe(expected);
});

test("days are counted on the calendar, across a change of clocks", () => {
  expect(fillText("{{yesterday}}", { now: Date.parse("2026-03-29T22:30:00Z"), timezone: "Europe/Paris" })).toBe(
    "2026-03-29",
  );
});

test.each([
  [[9, 10, 2], "10"],
  [["9007199254740993", "9007199254740992"], "9007199254740993"],
  [["2026-01-01T10:00:00+07:00", "2026-01-01T04:00:00Z"], "2026-01-01T04:00:00Z"],
  [["31/01/2026", "01/02/2026"], "01/02/2026"],
  [["n/a", "2026-01-01", "2026-02-30", "9999-12-31", null], "2026-01-01"],
])("the cursor after %j is %s", (values, expected) => {
  const dated = { ...facts, dateOrder: "dmy" };
  const cursors = values.map((at) => cursorOf({ at }, "at", dated));
  expect(cursors.reduce((one, other) => higher(one, other, dated)).text).toBe(expected);
});

const at = (day) => `2025-01-0${day}T00:00:00+07:00`;
const incremental = { field: "updatedAt", param: "since" };

test("rows that share the last cursor value, or have none, are all loaded", async () => {
  const [a, b, c, d] = units(4);
  const feed = [
    { ...a, updatedAt: at(2) },
    { ...b, updatedAt: at(1) },
  ];
  const route = ({ query }) => feed.filter(({ updatedAt }) => !query.since || !updatedAt || updatedAt >= query.since);
  const rig = await syncRig({ routes: { "/units": route }, mapping: { incremental } });
  await rig.result();
  feed.push({ ...c, updatedAt: at(2) }, d);
  expect((await rig.result()).recordCount).toBe(3);
  await rig.result({ full: true });
  expect(rig.partner.requests.map(({ query }) => query)).toEqual([{}, { since: at(2) }, {}]);
  expect(rig.rows()).toEqual(units(4));
  expect(await rig.outcomes()).toMatchObject([{ cursor: at(2) }]);
});

test.each([
  ["fails half-way", reply(500)],
  ["answers 200 with an error", { success: false }],
])("where the source %s, the cursor stays and nothing is deleted", async (_, failure) => {
  const feed = units(20).map((unit) => ({ ...unit, updatedAt: at(1) }));
  const routes = { "/units": paged(feed), "/copies": paged(feed) };
  const mappings = [
    { path: "/units", table: "units", incremental },
    { path: "/copies", table: "copies", missing: { maxShare: 1 } },
  ];
  const schema = ["units", "copies"].map((name) => `create table ${name} (code text primary key, name text)`).join(";");
  const rig = await syncRig({ routes, schema, source: { paging: { type: "page" } }, options: { mappings } });
  await rig.result();

  const newer = paged(feed.map((unit) => ({ ...unit, updatedAt: at(5) })));
  for (const path of Object.keys(routes))
    routes[path] = (request) => (request.query.page === "1" ? newer(request) : failure);
  const failed = await rig.run();
  expect(failed.status).toBe("failed");
  expect(rig.rows("copies")).toHaveLength(20);
  await rig.run();
  expect(rig.partner.asked("/units").at(-1).query.since).toBe(at(1));

  // The keys of the page before the failure still count as seen.
  for (const path of Object.keys(routes)) routes[path] = paged(feed.slice(0, 19));
  await rig.app.retry(failed.id);
  expect((await rig.app.result(failed.id)).endpoints[1]).toMatchObject({ recordCount: 19, missingCount: 1 });
  expect(rig.rows("copies")).toEqual(units(19));
});

test("without a field, the cursor is when the last fetch began; a dry run keeps nothing", async () => {
  const rig = await syncRig({
    routes: { "/units": units(2) },
    mapping: { path: "/units?from={{cursor}}&kind=a%20b", incremental: { initial: "2020-01-01" } },
  });
  expect((await rig.result({ dryRun: true })).message).toMatch(/^Would load 2 records/);
  expect([rig.rows(), await rig.outcomes()]).toEqual([[], []]);
  await rig.result();
  const [{ startedAt }] = await rig.outcomes();
  await rig.result();
  const asked = ["2020-01-01", "2020-01-01", startedAt].map((from) => ({ from, kind: "a b" }));
  expect(rig.partner.requests.map(({ query }) => query)).toEqual(asked);
});
