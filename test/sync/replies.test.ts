import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { reply } from "../support/fakes/partner.js";
import { syncRig, units } from "./rig.js";

const [one, two] = units(2);
const both = [one, two];

test.each([
  ["a bare array", both, {}, both],
  ["a single object", one, {}, [one]],
  ["data around the list", { success: true, data: both }, {}, both],
  ["Data, with a capital", { Data: both }, {}, both],
  ["data around one record", { data: one }, {}, [one]],
  ["data around each record", both.map((data) => ({ data })), {}, both],
  ["data around both", { data: both.map((data) => ({ data })) }, {}, both],
  ["data twice around the list", { data: { data: both } }, {}, both],
  ["a record with a field named data", [{ ...one, data: two }], {}, [one]],
  ["a configured path", { Result: { Items: both } }, { records: "result.items" }, both],
  ["a configured wrapper", both.map((unit) => ({ unit })), { record: "unit" }, both],
  ["a success code", { code: "00", data: both }, { success: { code: [0, "00"] } }, both],
  ["null, where success is stated", { code: 0, data: null }, { success: { code: 0 } }, []],
  ["204", reply(204), {}, []],
  ["a BOM", `\uFEFF${JSON.stringify(both)}`, {}, both],
  ["UTF-16", Buffer.from(`\uFEFF${JSON.stringify(both)}`, "utf16le"), {}, both],
  ["UTF-8 labelled as Latin-1", reply(200, both, { "content-type": "text/plain;charset=ISO-8859-1" }), {}, both],
  [
    "Latin-1",
    reply(200, Buffer.from(JSON.stringify(both), "latin1"), { "content-type": "a/b;charset=latin1" }),
    {},
    both,
  ],
  ["gzip", reply(200, gzipSync(JSON.stringify(both)), { "content-encoding": "gzip" }), {}, both],
])("records are found in %s", async (_, answer, envelope, expected) => {
  const rig = await syncRig({ routes: { "/units": answer }, source: { envelope } });
  expect(await rig.result()).toMatchObject({ status: "success", recordCount: expected.length, rejectedCount: 0 });
  expect(rig.rows()).toEqual(expected);
});

test.each([
  ["success: false", { success: false, message: "Hết phiên", data: [] }, {}, "error-reply", /Hết phiên/],
  ["an error object", { error: { message: "Quota" } }, {}, "error-reply", /Quota/],
  [
    "another code",
    { code: 7, why: "Bận", data: both },
    { success: { code: 0 }, message: "why" },
    "error-reply",
    /code is 7, not 0.*Bận/,
  ],
  ["a status alone", { code: "500", message: "Lỗi" }, {}, "no-records", /Lỗi/],
  ["null data", { data: null }, {}, "no-records", /envelope\.success/],
  ["a wrong path", { code: 0, rows: both }, { records: "items", success: { code: 0 } }, "no-records", /"rows"/],
  ["an unknown wrapper", { items: both }, {}, "no-records", /"items", set envelope\.records/],
  ["a wrapper with a code", { code: "200", message: "OK", items: both }, {}, "no-records", /^[^.]*no records.*"items"/],
  ["a web page", "<html>Bảo trì</html>", {}, "source-failed", /not whole, valid JSON.*Bảo trì.*3 times/],
  ["half a reply", JSON.stringify(both).slice(0, -9), {}, "source-failed", /not whole/],
  ["bytes that are not UTF-8", Buffer.from(JSON.stringify(both), "latin1"), {}, "source-failed", /encoding/],
  ["a 404", reply(404, "No such catalogue"), {}, "http-404", /\/units answered 404: No such catalogue/],
])("%s loads nothing, and fails with the cause", async (_, answer, envelope, code, message) => {
  const rig = await syncRig({ routes: { "/units": answer }, source: { envelope } });
  expect((await rig.run()).error).toMatchObject({ code, message: expect.stringMatching(message) });
  expect(rig.rows()).toEqual([]);
  expect(await rig.outcomes()).toMatchObject([{ status: "error", message: expect.stringMatching(message) }]);
});

test("long numbers and codes reach the table exactly", async () => {
  const rig = await syncRig({
    routes: { "/units": '[{"id":9007199254740993,"code":"00004","area":12345678901234567.891}]' },
    schema: "create table units (id integer primary key, code text, area text)",
  });
  await rig.result();
  expect(rig.db.query("select cast(id as text) as id, code, area from units")).toEqual([
    { id: "9007199254740993", code: "00004", area: "12345678901234567.891" },
  ]);
});

const large = units(6000).map((unit) => ({ ...unit, note: "ắ".repeat(300) }));

test("a reply too large for memory is streamed, but only once its end has proved good", async () => {
  const routes = { "/units": { result: { items: large }, code: 9 } };
  const rig = await syncRig({ routes, source: { envelope: { records: "result.items", success: { code: 0 } } } });
  expect((await rig.run()).error.code).toBe("error-reply");
  expect(rig.rows()).toEqual([]);

  routes["/units"] = { result: { items: large }, code: 0, total: large.length };
  expect(await rig.result()).toMatchObject({ recordCount: large.length, ignoredFields: ["note"] });
  expect(rig.db.query("select name from units where code = '6000'")).toEqual([{ name: "Xã 6000" }]);
});

test("a reply over maxReplySize is refused by that name", async () => {
  const rig = await syncRig({ routes: { "/units": large }, source: { maxReplySize: "1MiB" } });
  expect((await rig.run()).error).toMatchObject({
    code: "too-large",
    message: expect.stringContaining("maxReplySize"),
  });
});

test("no row is deleted after a reply that points to a page which was not fetched", async () => {
  const routes = { "/units": { data: units(20) } };
  const rig = await syncRig({ routes, mapping: { missing: "delete" } });
  await rig.result();
  routes["/units"] = { data: units(19), next: "/units?page=2" };
  expect((await rig.run()).error).toMatchObject({ code: "incomplete", message: expect.stringContaining("Set paging") });
  expect(rig.rows()).toHaveLength(20);
});
