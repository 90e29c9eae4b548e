import { describe, expect, test, vi } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { modes } from "../support/setups.js";
import { problem, startServer } from "./support.js";

describe.each(modes)("runs over HTTP on $name", (setup) => {
  async function withLoan() {
    const started = await startServer(await setup.site());
    const { id } = await started.app.submit("loans", { input: { amount: 5 } });
    return { ...started, id, run: `/v1/runs/${id}` };
  }

  test("the status URL answers 200 until the run succeeds, and then 303 to the result", async () => {
    const { app, get, post, id, run } = await withLoan();
    expect(await get(`${run}/status`)).toMatchObject({ status: 200, headers: { "retry-after": "1" }, body: { id } });
    expect(await get(`${run}/result`)).toMatchObject(problem(409, "conflict"));

    const wait = vi.spyOn(app, "wait");
    const polling = get(`${run}/status`, { headers: { prefer: "respond-async, wait=9999" } });
    await expect.poll(() => wait).toHaveBeenCalled();
    expect((await post(`${run}/signals/approval`, { json: { ok: true } })).status).toBe(202);

    const headers = { location: `${run}/result`, "preference-applied": "wait=60" };
    expect(await polling).toMatchObject({ status: 303, headers });
    expect((await get(`${run}/status`, { redirect: "follow" })).body).toEqual({ lent: 5 });
    expect((await get(run)).body).toEqual(await app.get(id));
    expect((await get(`${run}/details`)).body).toEqual(await app.details(id));
  });

  test("a long poll ends with 200 when its time is up, and is freed when its client leaves", async () => {
    const { app, get, begin, run } = await withLoan();
    expect((await get(`${run}/status`, { headers: { prefer: "wait=1" } })).status).toBe(200);

    const wait = vi.spyOn(app, "wait");
    const { outgoing } = begin("GET", `${run}/status`, { prefer: "wait=60" });
    await expect.poll(() => wait).toHaveBeenCalled();
    outgoing.destroy();
    await expect.poll(() => wait).toHaveResolved();
  });

  test("a failed run is 422 with its error's code and step", async () => {
    const { app, get, id, run } = await withLoan();
    await app.signal(id, "approval", { ok: false });
    expect(await get(`${run}/status`, { headers: { prefer: "wait=30" } })).toMatchObject(
      problem(422, "declined", { step: "decide", detail: "The loan was declined", run: { id, status: "failed" } }),
    );
  });

  test("DELETE on the status URL cancels, and on the run erases", async () => {
    const { call, get, run } = await withLoan();
    expect(await call("DELETE", run)).toMatchObject(problem(409, "conflict"));
    expect(await call("DELETE", `${run}/status`)).toMatchObject({ status: 200, body: { status: "cancelled" } });
    expect(await get(`${run}/status`)).toMatchObject(problem(410, "cancelled"));
    expect((await call("DELETE", run)).status).toBe(204);
    for (const part of ["", "/status", "/result", "/file", "/details"]) {
      expect(await get(run + part)).toMatchObject(problem(404, "not-found"));
    }
  });

  test("signals are checked, and the first one wins", async () => {
    const { post, run } = await withLoan();
    const signal = `${run}/signals/approval`;
    expect(await post(`${run}/signals/aproval`)).toMatchObject(problem(404, "not-found"));
    expect(await post(signal, { json: { ok: 1 } })).toMatchObject(
      problem(400, "invalid-input", { issues: [{ path: "ok" }] }),
    );
    expect(await post(signal, { body: "ok=true" })).toMatchObject(problem(415, "unsupported-media-type"));
    expect((await post(signal, { json: { ok: true } })).status).toBe(202);
    expect((await post(signal, { json: { ok: true } })).status).toBe(202);
    expect(await post(signal, { json: { ok: false } })).toMatchObject(problem(409, "conflict"));
  });

  test("a file comes back under its name, and never as a page", async () => {
    const { app, call, get } = await startServer(await setup.site());
    const content = "<script>alert(1)</script>";
    const { id } = await app.submit("echo", { file: { name: 'Đơn "vay"\r\nX: 1.html', content } });
    const headers = {
      "content-type": "text/html",
      "content-length": String(content.length),
      "content-disposition": `attachment; filename="Don _vay___X: 1.html"; filename*=UTF-8''%C4%90%C6%A1n%20%22vay%22__X%3A%201.html`,
      "content-security-policy": "default-src 'none'; sandbox",
      "x-content-type-options": "nosniff",
    };
    expect(await get(`/v1/runs/${id}/file`)).toMatchObject({ status: 200, headers, body: content });
    expect(await call("HEAD", `/v1/runs/${id}/file`)).toMatchObject({ status: 200, headers, body: "" });
    expect(await get(`/v1/runs/${(await app.submit("echo")).id}/file`)).toMatchObject(problem(404, "not-found"));
  });

  test("lists go newest first, by page and by filter", async () => {
    const { app, get, id } = await withLoan();
    const echoes = [(await app.submit("echo")).id, (await app.submit("echo")).id];
    await Promise.all(echoes.map((each) => app.result(each)));
    const first = (await get("/v1/runs?pipeline=&status=&limit=2&cursor=")).body;
    expect(first.items).toMatchObject([{ id: echoes[1] }, { id: echoes[0] }]);
    expect((await get(`/v1/runs?cursor=${first.nextCursor}`)).body).toMatchObject({
      items: [{ id }],
      nextCursor: null,
    });
    expect((await get("/v1/runs?pipeline=loans")).body.items).toMatchObject([{ id }]);
    expect((await get("/v1/runs?status=succeeded")).body.items).toHaveLength(2);
    for (const query of ["limit=1001", "limit=x", "status=done", "cursor=x", "state=failed"]) {
      expect(await get(`/v1/runs?${query}`)).toMatchObject(problem(400, "invalid-input"));
    }
  });

  async function withFailures(...codes) {
    const world = { isBroken: true, firsts: 0 };
    const flaky = pipeline("flaky")
      .step("first", () => void world.firsts++)
      .step("second", ({ data }) => {
        if (world.isBroken) throw new Rejection(data.code, "Broken");
      });
    const started = await startServer(await setup.site(), { pipelines: [flaky] });
    const ids = [];
    for (const code of codes) ids.push((await started.app.submit(flaky, { input: { code } })).id);
    await Promise.all(ids.map((id) => started.app.wait(id)));
    world.isBroken = false;
    return { ...started, world, ids };
  }

  test("retry resumes at the failed step, and rerun starts where it is told", async () => {
    const { app, get, post, world, ids } = await withFailures("a");
    const run = `/v1/runs/${ids[0]}`;
    const actAndFinish = async (action, options?) => {
      expect(await post(`${run}/${action}`, options)).toMatchObject({
        status: 202,
        headers: { location: `${run}/status` },
      });
      await app.result(ids[0]);
      return world.firsts;
    };
    expect(await actAndFinish("retry")).toBe(1);
    expect(await get(`${run}/result`)).toMatchObject({ status: 200, body: null });
    expect(await post(`${run}/retry`)).toMatchObject(problem(409, "conflict"));
    expect(await actAndFinish("rerun", { json: { from: "second" } })).toBe(1);
    expect(await actAndFinish("rerun")).toBe(2);
  });

  test("dead letters are retried or dismissed one by one", async () => {
    const { app, get, post, ids } = await withFailures("a", "b");
    expect((await get("/v1/dead-letters?code=b")).body.items).toMatchObject([{ id: ids[1] }]);
    expect((await post(`/v1/dead-letters/${ids[0]}/retry`)).status).toBe(202);
    expect((await post(`/v1/dead-letters/${ids[1]}/dismiss`)).body.dismissedAt).toBeDefined();
    expect((await app.wait(ids[0])).status).toBe("succeeded");
    expect((await get("/v1/dead-letters")).body).toEqual({ items: [], nextCursor: null });
    for (const id of ids) expect(await post(`/v1/dead-letters/${id}/retry`)).toMatchObject(problem(409, "conflict"));
  });

  test("dead letters go in bulk by filter, and all of them only when that is asked for", async () => {
    const { post, ids } = await withFailures("a", "a", "b", "c", "c");
    for (const json of [undefined, {}, { all: false }, { cod: "a" }]) {
      expect(await post("/v1/dead-letters/dismiss", { json })).toMatchObject(problem(400, "invalid-input"));
    }
    expect((await post("/v1/dead-letters/dismiss", { json: { ids: [] } })).body).toEqual({ count: 0 });
    expect((await post("/v1/dead-letters/retry", { json: { code: "a" } })).body).toEqual({ count: 2 });
    expect((await post("/v1/dead-letters/dismiss", { json: { ids: [ids[2]] } })).body).toEqual({ count: 1 });
    expect((await post("/v1/dead-letters/retry", { json: { all: true } })).body).toEqual({ count: 2 });
  });
});
