import { expect, test } from "vitest";
import { paged, reply } from "../support/fakes/partner.js";
import { syncRig, units } from "./rig.js";

const all = units(7);
const pages = [all.slice(0, 3), all.slice(3, 4), all.slice(4)];
const withGap = [pages[0], [], pages[1], pages[2]];
const after = (at = 0) => (Number(at) + 1 < withGap.length ? Number(at) + 1 : null);

test.each([
  ["page, past a short page", { type: "page", size: 3 }, ({ query }) => pages[query.page - 1] ?? [], 4],
  [
    "page from 0, up to totalPages",
    { type: "page", param: "p", start: 0, totalPages: "pages" },
    ({ query }) => ({ data: withGap[query.p], pages: 4 }),
    4,
  ],
  [
    "page, up to hasMore",
    { type: "page", hasMore: "more" },
    ({ query }) => ({ data: withGap[query.page - 1], more: query.page < 4 }),
    4,
  ],
  [
    "page, where the last is sent again",
    { type: "page" },
    ({ query }) => ({ data: pages[query.page - 1] ?? pages[2], total: 7 }),
    4,
  ],
  [
    "page, where the end is a 404",
    { type: "page" },
    ({ query }) => (query.page > 3 ? reply(404) : { data: pages[query.page - 1], total: 7 }),
    4,
  ],
  [
    "offset, with a server that caps the size",
    { type: "offset", size: 100 },
    ({ query }) => all.slice(query.offset, Number(query.offset) + 2),
    5,
  ],
  [
    "cursor, past an empty page",
    { type: "cursor", next: "meta.next" },
    ({ query }) => ({ data: withGap[query.cursor ?? 0], meta: { next: after(query.cursor) } }),
    4,
  ],
  [
    "next URL",
    { type: "url", next: "@odata.nextLink" },
    ({ query }) => ({ data: withGap[query.at ?? 0], "@odata.nextLink": after(query.at) && `?at=${after(query.at)}` }),
    4,
  ],
  [
    "Link",
    { type: "link" },
    ({ query }) =>
      reply(200, withGap[query.at ?? 0], {
        link: `</units?at=0>; title="a, b"; rel=first${after(query.at) ? `, </units?at=${after(query.at)}&of=1,2>; rel="next last"` : ""}`,
      }),
    4,
  ],
])("paging by %s gets every record", async (_, paging, route, requests) => {
  const rig = await syncRig({ routes: { "/units": route }, source: { paging } });
  expect(await rig.result()).toMatchObject({ status: "success", recordCount: 7 });
  expect(rig.rows()).toEqual(all);
  expect(rig.partner.requests).toHaveLength(requests);
});

test("a configured total spares the empty page, while a guessed one never ends a fetch", async () => {
  const paging = { type: "page", size: 3 };
  const told = await syncRig({
    routes: { "/units": paged(all, { n: 7 }) },
    source: { paging, envelope: { total: "n" } },
  });
  expect((await told.result()).endpoints[0]).toMatchObject({ recordCount: 7, pageCount: 3 });
  const guessed = await syncRig({ routes: { "/units": paged(all, { total: 3 }) }, source: { paging } });
  expect((await guessed.result()).recordCount).toBe(7);
});

test.each([
  ["a repeated page", { type: "page" }, () => pages[0], "bad-paging", /Page 2: It has the same records as page 1/],
  ["a repeated token", { type: "cursor", next: "next" }, () => ({ data: [], next: "a" }), "bad-paging", /leads back/],
  [
    "a long circle",
    { type: "cursor", next: "next" },
    ({ query }) => ({ data: [], next: (Number(query.cursor ?? 0) % 40) + 1 }),
    "bad-paging",
    /leads back/,
  ],
  ["no end", { type: "page", maxPages: 3 }, ({ query }) => [all[query.page]], "bad-paging", /paging\.maxPages/],
  [
    "fewer records than the total",
    { type: "page" },
    paged(all, { meta: { totalCount: 9 } }),
    "incomplete",
    /counts 9 records, but sent 7/,
  ],
  ["a total without paging", undefined, { data: pages[0], total: 7 }, "incomplete", /Set paging/],
  [
    "a link to a file",
    { type: "url", next: "next" },
    { data: [], next: "file:///units.json" },
    "bad-link",
    /not a plain http/,
  ],
])("%s is an error", async (_, paging, route, code, message) => {
  const rig = await syncRig({ routes: { "/units": route }, source: { paging } });
  expect((await rig.run()).error).toMatchObject({ code, message: expect.stringMatching(message) });
});

test("a POST carries its paging and its cursor in the body, beside the source's and the mapping's fields", async () => {
  const rig = await syncRig({
    routes: { "/units": ({ body }) => pages[body.paging.index - 1] ?? [] },
    source: {
      method: "POST",
      body: { tenant: "79" },
      paging: { type: "page", param: "paging.index", sizeParam: "paging.size", size: 3 },
    },
    mapping: { body: { kind: "ward" }, params: { v: 2 }, incremental: { field: "code", param: "from", initial: 0 } },
  });
  expect((await rig.result()).recordCount).toBe(7);
  const { method, query, body } = rig.partner.requests[1];
  expect({ method, query, body }).toEqual({
    method: "POST",
    query: { v: "2" },
    body: { tenant: "79", kind: "ward", from: 0, paging: { index: 2, size: 3 } },
  });
});

test.each([
  ["no paging", {}, /Set paging/],
  ["a misspelt path", { paging: { type: "cursor", next: "nxet", size: 3 } }, /Check paging\.next/],
  [
    "a misspelt cursor field",
    { incremental: { field: "cod", param: "since" }, envelope: { total: "n" } },
    /Check incremental\.field/,
  ],
])("%s gives a warning", async (_, source, warning) => {
  const rig = await syncRig({ routes: { "/units": { data: pages[0], next: "b", n: 3 } }, source });
  expect((await rig.result()).endpoints[0].warnings).toEqual([expect.stringMatching(warning)]);
});

test("a record that slides onto a fetched page, as another leaves the source, is neither deleted nor passed by the cursor", async () => {
  const routes = { "/units": paged(units(25), { total: 25 }) };
  const source = { paging: { type: "page" } };
  const deleting = await syncRig({ routes, source, mapping: { missing: "delete" } });
  await deleting.result();
  const shrunk = paged(units(25).slice(1), { total: 24 });
  const whole = routes["/units"];
  routes["/units"] = (request) => (request.query.page === "1" ? whole : shrunk)(request);
  expect((await deleting.result()).endpoints).toMatchObject([
    { missingCount: 0, warnings: [expect.stringContaining("total fell")] },
  ]);
  expect(deleting.rows()).toHaveLength(25);

  const incremental = await syncRig({ routes, source, mapping: { incremental: { field: "code", param: "from" } } });
  await incremental.result();
  expect(await incremental.outcomes()).toMatchObject([{ status: "success", cursor: null }]);
});
