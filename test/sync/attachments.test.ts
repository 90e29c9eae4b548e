import { describe, expect, test } from "vitest";
import { pipeline } from "../../src/index.js";
import { reply, startPartner } from "../support/fakes/partner.js";
import { modes } from "../support/setups.js";
import { syncRig, units } from "./rig.js";

const filing = pipeline("filing", { file: "required" }).step("read", async ({ data, file }) => ({
  line: `${data.endpoint} ${data.code} ${file.name} ${await file.bytes()}`,
}));
const base64 = (text) => Buffer.from(text).toString("base64");
const [a, b, c] = units(3);

async function filed({ app }) {
  const { items } = await app.list({ pipeline: "filing" });
  return (await Promise.all(items.map(({ id }) => app.result(id)))).map(({ line }) => line).sort();
}

describe.each(modes)("attachments on $name", (setup) => {
  test("each file starts one run, however often its record is fetched", async () => {
    const named = { "content-disposition": "attachment; filename*=UTF-8''c%C3%B4ng%20v%C4%83n.txt" };
    const store = await startPartner({ "/9": reply(200, "far", named) });
    const feed = [
      { ...a, files: [{ url: "/files/1.txt" }, { name: "note.txt", content: base64("inline") }] },
      { ...b, files: [`${store.url}/9`, `data:text/plain;base64,${base64("inline")}`] },
      c,
    ];
    const rig = await syncRig({
      ...{ setup, pipelines: [filing], routes: { "/units": feed, "/files/1.txt": "near" } },
      source: { auth: { type: "bearer", token: "hush" } },
      mapping: { attachments: { from: "files", pipeline: filing, hosts: [new URL(store.url).host] } },
    });
    expect(await rig.result()).toMatchObject({
      status: "success",
      ignoredFields: [],
      endpoints: [{ attachments: { started: 4 } }],
    });
    expect((await rig.result()).endpoints[0].attachments).toEqual({ started: 0, known: 4, failed: 0 });
    expect(rig.partner.asked("/files/1.txt")).toMatchObject([{ headers: { authorization: "Bearer hush" } }]);
    expect(JSON.stringify(store.requests)).not.toContain("hush");

    feed[0].name = "Đã sửa";
    rig.partner.routes["/files/1.txt"] = "revised";
    await rig.result();
    expect(await filed(rig)).toEqual([
      "/units 001 1.txt near",
      "/units 001 1.txt revised",
      "/units 001 note.txt inline",
      "/units 002 attachment inline",
      "/units 002 công văn.txt far",
    ]);
  });
});

test("a bad file makes the result partial and stops nothing; no request goes to a host that is not allowed", async () => {
  const other = await startPartner({ "/x": "x" });
  const files = [`${other.url}/x`, "/moved", "/gone", "/large", "not base64!", { size: 1 }, base64("good")];
  const rig = await syncRig({
    pipelines: [filing],
    routes: {
      "/units": [{ ...a, files }],
      "/moved": reply(302, "", { location: `${other.url}/x` }),
      "/large": "x".repeat(200),
    },
    mapping: { attachments: { from: "files", pipeline: "filing", hosts: ["127.0.0.1"], maxSize: 100 } },
  });
  const { status, recordCount, endpoints } = await rig.result();
  expect({ status, recordCount }).toEqual({ status: "partial", recordCount: 1 });
  const reasons = [
    /1 of code 001: .*attachments\.hosts/,
    /attachments\.hosts/,
    /404/,
    /attachments\.maxSize/,
    /not base64/,
    /no address/,
  ];
  expect(endpoints[0].warnings.sort()).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
  expect([await filed(rig), other.requests]).toEqual([["/units 001 attachment good"], []]);
});

test("the cursor waits at a record whose file failed, so that the file is not lost", async () => {
  const feed = [a, b, c].map((unit, index) => ({ ...unit, serial: index + 1, link: `/${unit.code}` }));
  const routes = {
    "/units": ({ query }) => feed.slice((query.since ?? 1) - 1),
    "/001": "1",
    "/002": reply(503),
    "/003": "3",
  };
  const mapping = {
    incremental: { field: "serial", param: "since" },
    attachments: { url: "link", pipeline: "filing" },
  };
  const rig = await syncRig({ routes, mapping, pipelines: [filing] });
  await rig.result();
  expect(await rig.outcomes()).toMatchObject([{ status: "partial", cursor: "2" }]);
  routes["/002"] = "2";
  await rig.result();
  expect(await rig.outcomes()).toMatchObject([
    { status: "success", cursor: "3", attachments: { started: 1, known: 1 } },
  ]);
});
