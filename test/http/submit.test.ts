import { once } from "node:events";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { filesIn, tempFolder } from "../support/folders.js";
import { modes } from "../support/setups.js";
import { problem, startServer } from "./support.js";

const ECHO = "/v1/pipelines/echo/runs";
const LOANS = "/v1/pipelines/loans/runs";
const JSON_TYPE = { "content-type": "application/json" };
const CURL_TYPE = { "content-type": "application/x-www-form-urlencoded" };
const FORM_TYPE = { "content-type": "multipart/form-data; boundary=b" };
const FILE_PART = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n';

function form(...parts) {
  const body = new FormData();
  for (const [name, value] of parts) body.append(name, value);
  return { body };
}

describe.each(modes)("submitting on $name", (setup) => {
  const scan = new File(["nội dung"], "Hợp đồng.pdf");
  const scanned = { name: "Hợp đồng.pdf", mediaType: "application/pdf", text: "nội dung" };
  const longNumbers = { loan: '"12345678901234567890', largest: Number.MAX_SAFE_INTEGER, rate: 0.1 + 0.2 };
  const named = `?filename=${encodeURIComponent("scans/Hợp đồng.pdf".normalize("NFD"))}`;

  test.each([
    ["JSON", "", { json: { a: 1 } }, { data: { a: 1 } }],
    ["JSON behind a byte order mark", "", { body: '\ufeff{"a":1}', headers: JSON_TYPE }, { data: { a: 1 } }],
    ["long numbers that lose nothing", "", { json: longNumbers }, { data: longNumbers }],
    ["no body", "", {}, { data: {} }],
    ["an empty JSON body", "", { body: "", headers: JSON_TYPE }, { data: {} }],
    ["text", "", { body: "hello" }, { data: {}, name: "file", mediaType: "text/plain", text: "hello" }],
    ["a named file in curl's default type", named, { body: "nội dung", headers: CURL_TYPE }, { data: {}, ...scanned }],
    [
      "a named file in a broken type",
      named,
      { body: "nội dung", headers: { "content-type": "?" } },
      { data: {}, ...scanned },
    ],
    [
      "a named file that claims to be a form",
      named,
      { body: "nội dung", headers: FORM_TYPE },
      { data: {}, ...scanned },
    ],
    ["a named empty file", named, {}, { data: {}, ...scanned, text: "" }],
    [
      "a named JSON file, with ?input=",
      '?filename=a.json&input={"loan":7}',
      { json: { a: 1 } },
      { data: { loan: 7 }, name: "a.json", mediaType: "application/json", text: '{"a":1}' },
    ],
    ["a form, file first", "", form(["file", scan], ["input", '{"a":"đ"}']), { data: { a: "đ" }, ...scanned }],
    ["a form, input first", "", form(["input", '{"a":"đ"}'], ["file", scan]), { data: { a: "đ" }, ...scanned }],
    ["a form with no file chosen", "", form(["file", new File([], "")]), { data: {} }],
    ["a form whose input is a file", "", form(["input", new File(['{"a":1}'], "in.json")]), { data: { a: 1 } }],
  ])("takes %s", async (_, query, request, result) => {
    const { app, post } = await startServer(await setup.site());
    const { status, headers, body } = await post(ECHO + query, request);
    expect(status).toBe(202);
    expect(headers).toMatchObject({ location: `/v1/runs/${body.id}/status`, "retry-after": "1" });
    expect(await app.result(body.id)).toEqual(result);
  });

  test("takes a form whose parts are each larger than its buffers", async () => {
    const { app, post } = await startServer(await setup.site());
    const text = "đồng\r\n--".repeat(100_000);
    const parts = [
      ["file", new File([text], "a.txt")],
      ["input", JSON.stringify({ text })],
    ];
    for (const order of [parts, parts.toReversed()]) {
      const result = await app.result((await post(ECHO, form(...order))).body.id);
      expect([result.text === text, result.data.text === text]).toEqual([true, true]);
    }
  });

  test("takes priority, delay and lock from the query", async () => {
    const { post } = await startServer(await setup.site());
    const { body } = await post(`${ECHO}?priority=5&delay=1h&lock=loan-7`);
    expect(body).toMatchObject({ priority: 5, lock: "loan-7", waitingOn: { reason: "delay" } });
    expect((await post(`${ECHO}?delay=3600000`)).body.waitingOn.reason).toBe("delay");
  });

  test("keeps __proto__ as ordinary data", async () => {
    const { app, post } = await startServer(await setup.site());
    const sent = '{"__proto__":{"admin":true},"constructor":{"prototype":1}}';
    const { body } = await post(ECHO, { body: sent, headers: JSON_TYPE });
    expect(JSON.stringify((await app.details(body.id)).input)).toBe(sent);
  });

  test("refuses what it cannot take, says why, and makes no run", async () => {
    const limits = { valueSize: 100, depth: 3, fileSize: 1000 };
    const { app, post } = await startServer(await setup.site(), { limits });
    const json = (body) => ({ body, headers: JSON_TYPE });
    const big = "x".repeat(1001);
    const cases = [
      ["/v1/pipelines/ecoh/runs", {}, 404, "not-found", 'Did you mean "echo"?'],
      [`${ECHO}?filname=a`, {}, 400, "invalid-input", 'Did you mean "filename"?'],
      [`${ECHO}?delay=soon`, {}, 400, "invalid-input", "delay"],
      [`${ECHO}?input={}`, json("{}"), 400, "invalid-input", "not both"],
      [LOANS, json('{"amount":"x"}'), 400, "invalid-input", "amount"],
      [LOANS, { body: '{"amount":1}', headers: CURL_TYPE }, 400, "invalid-input", "Content-Type: application/json"],
      [ECHO, json("{"), 400, "invalid-input", "not valid JSON"],
      [
        ECHO,
        json('{"a":"\\\\","loan":-9007199254740993}'),
        400,
        "invalid-input",
        "9007199254740993 has too many digits",
      ],
      [ECHO, form(["input", '{"loan":12345678901234567890}']), 400, "invalid-input", "Put it in quotes"],
      [ECHO, json("null"), 400, "invalid-input", "JSON object"],
      [ECHO, json(Buffer.from('{"a":"\xff"}', "latin1")), 400, "invalid-input", "UTF-8"],
      [ECHO, json(`{"a":"${big}"}`), 413, "too-large", "limits.valueSize"],
      [ECHO, json('{"a":[[[['), 413, "too-large", "limits.depth"],
      [ECHO, { body: big }, 413, "too-large", "limits.fileSize"],
      [ECHO, form(["file", new File([big], "a")]), 413, "too-large", "limits.fileSize"],
      [ECHO, form(["input", big]), 413, "too-large", "limits.valueSize"],
      [ECHO, form(["file", scan], ["file", scan]), 400, "invalid-input", "one too many"],
      [ECHO, form(["upload", scan]), 400, "invalid-input", '"upload"'],
      [ECHO, { body: `${FILE_PART}cut short`, headers: FORM_TYPE }, 400, "invalid-input", "multipart"],
      [ECHO, { body: "no parts", headers: FORM_TYPE }, 400, "invalid-input", "multipart"],
      [ECHO, { body: "x", headers: { "content-type": "multipart/form-data" } }, 400, "invalid-input", "Boundary"],
      [ECHO, { body: "x", headers: { "content-encoding": "gzip" } }, 415, "unsupported-media-type", "Encoding"],
    ];
    for (const [url, request, status, code, words] of cases) {
      expect(await post(url, request)).toMatchObject(problem(status, code, { detail: expect.stringContaining(words) }));
    }
    expect((await app.list()).items).toEqual([]);
    expect((await post(ECHO, json('{"a":"[[[[\\"[[[["}'))).status).toBe(202);
  });

  test("a full backlog is 429 with Retry-After", async () => {
    const { post } = await startServer(await setup.site(), { limits: { unfinishedRuns: 1 } });
    await post(LOANS, { json: { amount: 1 } });
    const refused = await post(LOANS, { json: { amount: 2 } });
    expect(refused).toMatchObject(problem(429, "backlog-full"));
    expect(refused.headers["retry-after"]).toBe("5");
  });

  test("twenty concurrent posts with one Idempotency-Key give one run", async () => {
    const { app, post } = await startServer(await setup.site());
    const send = (key, body) => post(ECHO, { body, headers: { "idempotency-key": key } });
    const replies = await Promise.all(Array.from({ length: 20 }, (_, n) => send(n % 2 ? "k-1" : '"k-1"', "same")));

    const { items } = await app.list();
    expect(items).toHaveLength(1);
    for (const reply of replies) {
      expect(reply).toMatchObject({ status: 202, headers: { location: `/v1/runs/${items[0].id}/status` } });
    }
    expect(replies.filter(({ headers }) => headers["idempotent-replayed"])).toHaveLength(19);
    expect(await send("k-1", "other")).toMatchObject(problem(422, "idempotency-mismatch"));
    expect(await send('""', "same")).toMatchObject(problem(400, "invalid-input"));
  });

  test("asks for a body only when nothing else is wrong", async () => {
    const { begin } = await startServer(await setup.site(), { limits: { fileSize: 1000 } });
    const expecting = (length) => ({ expect: "100-continue", "content-length": length });
    for (const [url, length, status] of [
      [ECHO, 1001, 413],
      [LOANS, 5, 400],
      ["/v1/pipelines/none/runs", 5, 404],
    ]) {
      const { outgoing, reply } = begin("POST", url, expecting(length));
      expect(await Promise.race([reply, once(outgoing, "continue")])).toMatchObject({ status });
    }
    const { outgoing, reply } = begin("POST", ECHO, expecting(5));
    await once(outgoing, "continue");
    outgoing.end("hello");
    expect(await reply).toMatchObject({ status: 202, body: { file: { size: 5 } } });
  });

  test("refuses a body of unknown length as soon as it passes the limit", async () => {
    const { begin } = await startServer(await setup.site(), { limits: { fileSize: 1000, valueSize: 1000 } });
    for (const [headers, opening] of [
      [{}, ""],
      [JSON_TYPE, '"'],
      [FORM_TYPE, FILE_PART],
    ]) {
      const { outgoing, reply } = begin("POST", ECHO, headers);
      outgoing.write(opening + "x".repeat(2000));
      expect(await reply).toMatchObject(problem(413, "too-large"));
    }
  });

  test("a client that is still sending a large body gets its refusal", async () => {
    const { post } = await startServer(await setup.site(), { limits: { fileSize: 1000 } });
    expect(await post(ECHO, { body: Buffer.alloc(20_000_000) })).toMatchObject(problem(413, "too-large"));
  });
});

describe("what a failed upload leaves in the blob folder", () => {
  async function start() {
    const dataDir = tempFolder();
    return { ...(await startServer({ dataDir })), blobs: () => filesIn(path.join(dataDir, "blobs")) };
  }

  test.each([
    ["a raw file", {}, "half"],
    ["a form's file", FORM_TYPE, `${FILE_PART}half`],
    ["a form, after its file", FORM_TYPE, `${FILE_PART}whole\r\n--b\r\nContent-Disp`],
  ])("nothing, when the client leaves during %s", async (_, headers, sent) => {
    const { app, begin, blobs } = await start();
    const { outgoing } = begin("POST", ECHO, headers);
    outgoing.write(sent);
    await expect.poll(blobs).toHaveLength(1);
    outgoing.destroy();
    await expect.poll(blobs).toEqual([]);
    expect((await app.list()).items).toEqual([]);
  });

  test("nothing, wherever a form is cut short", async () => {
    const { post, blobs } = await start();
    const whole = `${FILE_PART}text\r\n--b\r\nContent-Disposition: form-data; name="input"\r\n\r\n{}\r\n--b--`;
    for (let length = 1; length < whole.length; length++) {
      const { status } = await post(ECHO, { body: whole.slice(0, length), headers: FORM_TYPE });
      expect({ length, status }).toEqual({ length, status: 400 });
    }
    expect(await blobs()).toEqual([]);
    expect((await post(ECHO, { body: `${whole}\r\nepilogue`, headers: FORM_TYPE })).status).toBe(202);
  });

  test("nothing, when the input after the file is refused", async () => {
    const { post, blobs } = await start();
    for (const input of ["{", '{"amount":"x"}']) {
      expect((await post(LOANS, form(["file", new File(["a"], "a")], ["input", input]))).status).toBe(400);
      expect(await blobs()).toEqual([]);
    }
  });
});
