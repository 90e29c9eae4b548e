import { describe, expect, test } from "vitest";
import { debounce, schedule } from "../../src/index.js";
import { modes, setups } from "../support/setups.js";
import { problem, startServer } from "./support.js";

const NIGHTLY = {
  name: "báo cáo",
  pipeline: "echo",
  cron: "0 0 2 * * ?",
  timezone: "Asia/Ho_Chi_Minh",
  input: { n: 1 },
};
const PATH = `/v1/schedules/${encodeURIComponent(NIGHTLY.name)}`;
const keyFor = async (app, scope, pipelines) =>
  (await app.keys.create({ name: `${scope}-${pipelines}`, scope, pipelines })).token;

describe.each(modes)("triggers over HTTP on $name", (setup) => {
  test("a schedule is added, edited, paused, run and deleted", async () => {
    const { app, get, post, call } = await startServer(await setup.site());
    const added = await post("/v1/schedules", { json: { ...NIGHTLY, lock: "sync" } });
    expect(added).toMatchObject({
      status: 201,
      headers: { location: PATH },
      body: { status: "active", source: "api" },
    });
    expect(added.body.nextTimes[0]).toMatch(/T19:00:00.000Z$/);
    expect(await post("/v1/schedules", { json: NIGHTLY })).toMatchObject(problem(409, "conflict"));

    const edited = await call("PATCH", PATH, { json: { cron: "30 3 * * *", lock: null } });
    expect([edited.body.nextTimes[0], edited.body.lock]).toEqual([expect.stringMatching(/T20:30/), undefined]);
    expect(await call("PATCH", PATH, { json: { cron: "0 0 2 * * *" } })).toMatchObject(
      problem(400, "invalid-input", { detail: expect.stringContaining("?") }),
    );
    expect((await post(`${PATH}/pause`)).body.status).toBe("paused");

    const started = await post(`${PATH}/run`);
    expect([started.status, await app.result(started.body.id)]).toEqual([202, { data: { n: 1 } }]);
    expect((await get("/v1/schedules")).body).toMatchObject({
      items: [{ lastRun: { status: "succeeded" } }],
      nextCursor: null,
    });
    expect((await call("DELETE", PATH)).status).toBe(204);
    expect(await get(PATH)).toMatchObject(problem(404, "not-found"));
    expect(await get("/v1/schedules/%00")).toMatchObject(problem(404, "not-found"));
  });

  test("messages are taken as n8n sends them, and once for a key", async () => {
    const triggers = [debounce({ name: "chat", pipeline: "echo", quiet: "1h" })];
    const { get, post } = await startServer(await setup.site(), { triggers });
    const send = (json, key) => post("/v1/batches/chat", { json, headers: key && { "idempotency-key": key } });
    const first = await send({ queue_id: 5, data: "Chào" }, "k");
    expect(first).toMatchObject({ status: 202, body: { created: true } });
    expect((await send({ queueId: "5", data: "Chào" }, '"k"')).headers["idempotent-replayed"]).toBe("true");
    expect(await send({ queue_id: 5, data: "Khác" }, "k")).toMatchObject(problem(422, "idempotency-mismatch"));
    await send({ queueId: "5", data: null });
    for (const wrong of [{ data: 1 }, { queue_id: "a" }, { queue_id: {}, data: 1 }, { queue: "a", data: 1 }, []]) {
      expect(await send(wrong)).toMatchObject(problem(400, "invalid-input"));
    }
    expect(await post("/v1/batches/chta", { json: { queue_id: 1, data: 1 } })).toMatchObject(problem(404, "not-found"));
    expect((await get("/v1/batches")).body.items).toMatchObject([{ id: first.body.batchId, queueId: "5", size: 2 }]);
  });
});

test("keys see and change only what their scope and pipelines allow", async () => {
  const triggers = [schedule(NIGHTLY), debounce({ name: "chat", pipeline: "echo", quiet: "1h" })];
  const { app, call } = await startServer(await setups[0].site(), { triggers });
  const [submit, read, loans] = [
    await keyFor(app, "submit"),
    await keyFor(app, "read"),
    await keyFor(app, "admin", ["loans"]),
  ];
  const statuses = (...request) =>
    Promise.all(
      [submit, read, loans].map(async (key) => (await call(request[0], request[1], { key, json: request[2] })).status),
    );

  expect(await statuses("POST", "/v1/batches/chat", { queue_id: "a", data: 1 })).toEqual([202, 403, 404]);
  expect(await statuses("GET", PATH)).toEqual([403, 200, 404]);
  expect(await statuses("POST", `${PATH}/pause`)).toEqual([403, 403, 404]);
  expect(await statuses("POST", "/v1/schedules", { ...NIGHTLY, name: "other" })).toEqual([403, 403, 403]);
  for (const list of ["/v1/schedules", "/v1/batches", "/v1/alerts"]) {
    expect((await call("GET", list, { key: loans })).body.items).toEqual([]);
  }
});

test("an expression can be previewed, and schedules are listed in pages", async () => {
  const triggers = ["b", "a", "c"].map((name) => schedule({ ...NIGHTLY, name }));
  const { get } = await startServer(await setups[0].site(), { triggers });
  expect((await get("/v1/cron?cron=@yearly&timezone=UTC&count=2")).body.times).toEqual(
    [0, 1].map(() => expect.stringMatching(/-01-01T00:00/)),
  );
  expect(await get("/v1/cron?cron=soon")).toMatchObject(problem(400, "invalid-input"));
  expect((await get("/v1/schedules?limit=2")).body).toMatchObject({
    items: [{ name: "a" }, { name: "b" }],
    nextCursor: "b",
  });
  expect((await get("/v1/schedules?cursor=b")).body).toMatchObject({ items: [{ name: "c" }], nextCursor: null });
});
