import { describe, expect, test } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { finish, startNew, submit, throwing } from "../support/runs.js";
import { setups } from "../support/setups.js";

const AWKWARD = ["a\0b", "lone \ud800", "\\u0000", "123", "a:b", "meta", "__proto__", "'\"%"];
const once = { retry: { attempts: 1 } };

function cyclic(value) {
  return Object.assign(value, { cause: value });
}

describe.each(setups)("awkward values on $name", (setup) => {
  test("NUL, lone surrogates and reserved words survive in data, keys, locks, names and signals", async () => {
    const carrying = pipeline("p")
      .each(
        "items",
        ({ data }) => [data.text],
        ({ item, once }) => once(item, () => item),
      )
      .waitFor("signal")
      .step("end", ({ data }) => data);
    const app = await startNew(setup, carrying);
    async function carry(text) {
      const input = { text, [text]: 1 };
      const options = { input, idempotencyKey: text, lock: text, caller: text, file: { name: text, content: "x" } };
      const id = await submit(app, options);
      await app.signal(id, "signal", text);
      expect(JSON.stringify(await app.result(id))).toBe(JSON.stringify({ ...input, items: [text], signal: text }));
      expect(await app.submit(carrying, options)).toEqual({ id, created: false });
      expect((await app.list({ caller: text })).items).toMatchObject([{ id, lock: text, file: { name: text } }]);
    }
    await Promise.all(AWKWARD.map(carry));
  });

  test("they survive in errors too, and can be searched for", async () => {
    const app = await startNew(
      setup,
      pipeline("p").step("a", ({ data }) => throwing(new Rejection(data.text, data.text))()),
    );
    const runs = await Promise.all(AWKWARD.map((text) => finish(app, { input: { text } })));
    for (const [index, text] of AWKWARD.entries()) {
      const error = { code: text, message: text };
      expect((await app.deadLetters.list({ code: text })).items).toMatchObject([{ id: runs[index].id, error }]);
    }
    expect(await app.get("\0")).toBeUndefined();
    expect((await app.list({ pipeline: "\0" })).items).toEqual([]);
  });

  test("pipelines and steps may be named 123, a:b, meta or __proto__", async () => {
    const names = ["123", "a:b", "meta", "__proto__", "hồ sơ"];
    const pipelines = names.map((name) =>
      pipeline(name)
        .each(
          name,
          () => [1],
          ({ item }) => item,
        )
        .step("active", ({ data }) => data),
    );
    const app = await startNew(setup, pipelines);
    const results = await Promise.all(names.map(async (name) => app.result((await app.submit(name)).id)));
    expect(results.map(Object.entries)).toEqual(names.map((name) => [[name, [1]]]));
  });

  test("an output that is not a plain JSON object fails at once, and says where", async () => {
    const cases = [
      [{ id: 1n }, "a bigint at id"],
      [cyclic({}), "a cycle at cause"],
      [{ lines: [new Date()] }, "an instance of Date at lines[0]"],
      [new (class Invoice {})(), "an instance of Invoice"],
      [{ total: Number.NaN }, "NaN at total"],
      [[1], "an object or nothing, not a list"],
      ["text", 'an object or nothing, not "text"'],
    ];
    const app = await startNew(
      setup,
      pipeline("p").step("a", ({ data }) => cases[data.index][0]),
    );
    for (const [index, [, fault]] of cases.entries()) {
      const error = { code: "invalid-output", message: expect.stringContaining(fault) };
      expect(await finish(app, { input: { index } })).toMatchObject({ error, steps: [{ attempts: 1 }] });
    }
  });

  test("whatever is thrown becomes a clear failure of bounded size", async () => {
    const unreadable = new Proxy({}, { get: throwing() });
    const cases = [
      ["just text", "just text"],
      [null, "null"],
      [{ status: 503 }, "status: 503"],
      [new Error("x".repeat(10_000_000)), "xxx"],
      [new Rejection("y".repeat(10_000_000), "z".repeat(10_000_000)), "zzz"],
      [cyclic(new Error("Round")), "Round"],
      [cyclic({}), "Circular"],
      [new Error("fetch failed", { cause: new Error("ECONNREFUSED") }), "fetch failed: ECONNREFUSED"],
      [unreadable, "cannot be read"],
    ];
    const app = await startNew(
      setup,
      pipeline("p").step("a", once, ({ data }) => Promise.reject(cases[data.index][0])),
    );
    for (const [index, [, message]] of cases.entries()) {
      const run = await finish(app, { input: { index } });
      expect(run.error.message).toContain(message);
      expect(JSON.stringify([run, await app.details(run.id)]).length).toBeLessThan(16_000);
    }
  });
});
