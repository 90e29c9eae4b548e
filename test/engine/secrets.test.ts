import { describe, expect, test } from "vitest";
import { z } from "zod";
import { pipeline, secret } from "../../src/index.js";
import { finish, memoryLog, startNew, submit, waitingOn } from "../support/runs.js";
import { setups } from "../support/setups.js";

const TOKEN = "hunter2-token";
const shownOf = async (app, id) => JSON.stringify([await app.get(id), await app.details(id), await app.list()]);

describe.each(setups)("secrets on $name", (setup) => {
  test("a secret from the input, a step, an item or a signal reaches later steps, and is never shown", async () => {
    const seen = [];
    const carrying = pipeline("p", { input: z.object({ given: z.string().transform(secret) }) })
      .step("make", async ({ once }) => ({ made: await once("make", () => secret(TOKEN)), pad: "x".repeat(70_000) }))
      .each(
        "items",
        ({ data }) => [data.given],
        ({ item }) => item,
      )
      .waitFor("sent")
      .step("use", ({ data, input }) => {
        seen.push(...[input.given, data.given, data.made, data.items[0], data.sent].map((each) => each.reveal()));
        return data;
      });
    const app = await startNew(setup, carrying);
    const id = await submit(app, { input: { given: TOKEN } });
    await waitingOn(app, id, "signal");
    expect(await shownOf(app, id)).not.toContain(TOKEN);
    await app.signal(id, "sent", secret(TOKEN));
    await app.result(id);
    expect(seen).toEqual(Array(5).fill(TOKEN));
    expect(await shownOf(app, id)).not.toContain(TOKEN);
  });

  test("a secret is blanked out of errors and logs, and erased when its run ends", async () => {
    const log = memoryLog();
    const leaking = pipeline("p").step("a", { retry: { attempts: 1 } }, ({ data }) => {
      throw new Error(`GET /download?token=${data.token.reveal()} failed`);
    });
    const app = await startNew(setup, leaking, { log });
    const { id, error } = await finish(app, { input: { token: secret(TOKEN) } });
    expect(error.message).toBe("GET /download?token=[secret] failed");
    expect((await shownOf(app, id)) + JSON.stringify(log.lines)).not.toContain(TOKEN);
    await app.retry(id);
    expect((await app.wait(id)).error.code).toBe("secret-erased");
  });

  test("a secret that a step has just made is blanked out of that step's error", async () => {
    const leaking = pipeline("p").step("a", { retry: { attempts: 1 } }, async ({ once }) => {
      const token = await once("log in", () => secret(TOKEN));
      throw new Error(`${token.reveal()} was refused`);
    });
    expect((await finish(await startNew(setup, leaking))).error.message).toBe("[secret] was refused");
  });

  test("a URL's password or token is blanked out of an error and its alert, though nobody marked it", async () => {
    const leaking = pipeline("p").step("a", { retry: { attempts: 1 } }, () => {
      throw new Error(`mysql://app:${TOKEN}@db/x and https://api/x?page=2&api_key=${TOKEN} failed`);
    });
    const app = await startNew(setup, leaking);
    const { id, error } = await finish(app);
    expect(error.message).toBe("mysql://app:[secret]@db/x and https://api/x?page=2&api_key=[secret] failed");
    expect((await shownOf(app, id)) + JSON.stringify(await app.alerts.list())).not.toContain(TOKEN);
  });

  test("the items of a retried each do not get a secret that was erased", async () => {
    const using = pipeline("p").each(
      "all",
      { retry: { attempts: 1 } },
      () => [1],
      ({ data, attempt }) => {
        if (attempt === 1) throw new Error("Not yet");
        return data.token.reveal().length;
      },
    );
    const app = await startNew(setup, using);
    const { id } = await finish(app, { input: { token: secret(TOKEN) } });
    await app.retry(id);
    expect((await app.wait(id)).error.code).toBe("secret-erased");
  });
});
