import { describe, expect, test, vi } from "vitest";
import { pipeline, Rejection, RetryAfter } from "../../src/index.js";
import { HOUR } from "../support/fake-clock.js";
import { aborted, finish, gate, memoryLog, startNew, submit, throwing, waitingOn } from "../support/runs.js";
import { setups } from "../support/setups.js";

describe.each(setups)("failing steps on $name", (setup) => {
  test("a step that always throws runs three times, leaves one dead letter, and never starts the next", async () => {
    const [broken, next, log] = [vi.fn(throwing()), vi.fn(), memoryLog()];
    const app = await startNew(
      setup,
      pipeline("p")
        .step("a", { retry: { delay: 1 } }, broken)
        .step("b", next),
      { log },
    );
    const id = await submit(app);
    const error = { code: "step-failed", message: "It broke", step: "a" };
    await expect(app.result(id)).rejects.toMatchObject({ name: "RunFailed", ...error });
    expect(broken.mock.calls.map(([{ attempt }]) => attempt)).toEqual([1, 2, 3]);
    expect(next).not.toHaveBeenCalled();
    const steps = [{ status: "failed", attempts: 3 }, { status: "pending" }];
    expect((await app.deadLetters.list()).items).toMatchObject([{ id, status: "failed", error, steps }]);
    expect((await app.details(id)).failures.map(({ attempt }) => attempt)).toEqual([1, 2, 3]);
    expect(log.lines.filter(({ level, run }) => level === "error" && run === id)).toHaveLength(1);
  });

  test("a run waits visibly between attempts", async () => {
    const flaky = vi.fn().mockImplementationOnce(throwing());
    const app = await startNew(setup, pipeline("p").step("a", { retry: { delay: "1h" } }, flaky));
    const id = await submit(app);
    const run = await waitingOn(app, id, "retry");
    expect(run.steps).toMatchObject([{ attempts: 1, error: { message: "It broke" } }]);
    expect(Date.parse(run.waitingOn.until) - Date.parse(run.createdAt)).toBeGreaterThanOrEqual(HOUR);
    app.clock.advance(2 * HOUR);
    expect(await app.wait(id)).toMatchObject({ status: "succeeded", steps: [{ attempts: 2 }] });
  });

  test("retry.for keeps trying for that long, however many attempts it takes", async () => {
    const retry = { for: "10h", delay: "1h", maxDelay: "1h" };
    const app = await startNew(setup, pipeline("p").step("a", { retry }, throwing()));
    const id = await submit(app);
    for (const attempts of [1, 2, 3, 4]) {
      await expect.poll(() => app.get(id)).toMatchObject({ status: "waiting", steps: [{ attempts }] });
      app.clock.advance(3 * HOUR);
    }
    expect(await app.wait(id)).toMatchObject({ status: "failed", steps: [{ attempts: 5 }] });
  });

  test("a Rejection fails at once, with its code", async () => {
    const app = await startNew(setup, pipeline("p").step("a", throwing(new Rejection("no-lines", "No lines"))));
    const error = { code: "no-lines", message: "No lines", step: "a" };
    expect(await finish(app)).toMatchObject({ status: "failed", error, steps: [{ attempts: 1 }] });
  });

  test("RetryAfter spends no attempt, up to retry.maxWait", async () => {
    const later = vi.fn(throwing(new RetryAfter("2h")));
    const app = await startNew(setup, pipeline("p").step("a", { retry: { attempts: 1, maxWait: "5h" } }, later));
    const id = await submit(app);
    for (const calls of [1, 2]) {
      await expect.poll(() => later.mock.calls.length).toBe(calls);
      expect((await waitingOn(app, id, "retry")).steps).toMatchObject([{ attempts: 0 }]);
      app.clock.advance(2 * HOUR);
    }
    expect((await app.wait(id)).error).toMatchObject({
      code: "retry-limit",
      message: expect.stringContaining("retry.maxWait"),
    });
  });

  test("another library's error that is named RetryAfter is an ordinary failure", async () => {
    const foreign = Object.assign(new Error("Slow down"), { name: "RetryAfter" });
    const app = await startNew(setup, pipeline("p").step("a", { retry: { attempts: 1 } }, throwing(foreign)));
    const id = await submit(app);
    await expect.poll(() => app.get(id)).toMatchObject({ error: { code: "step-failed", message: "Slow down" } });
  });

  test("past its timeout a step's signal aborts, its slot is freed and its late writes are refused", async () => {
    const [started, resume] = [gate(), gate()];
    const options = { timeout: "1h", concurrency: 1, retry: { attempts: 1 } };
    const stuck = pipeline("p").step("a", options, async (context) => {
      if (!context.data.hangs) return { onTime: true };
      started.open(context);
      await resume.opened;
      return { late: true };
    });
    const app = await startNew(setup, stuck);
    const id = await submit(app, { input: { hangs: true } });
    const { signal, blobs, once, onCommit } = await started.opened;
    app.clock.advance(HOUR);
    expect((await aborted(signal)).name).toBe("TimeoutError");
    expect((await finish(app)).result).toEqual({ onTime: true });

    const act = vi.fn();
    await expect(blobs.put("late")).rejects.toMatchObject({ code: "fenced" });
    await expect(once("late", act)).rejects.toMatchObject({ code: "fenced" });
    expect(() => onCommit(act)).toThrow("has ended");
    resume.open();
    await finish(app);
    expect(act).not.toHaveBeenCalled();
    expect(await app.get(id)).toMatchObject({ status: "failed", error: { code: "timeout" } });
    expect((await app.details(id)).outputs).toEqual([]);
  });

  test("a run fails at its deadline, and a retry gives it a new one", async () => {
    const started = gate();
    const slow = vi.fn().mockImplementationOnce(({ signal }) => {
      started.open(signal);
      return aborted(signal).then(() => ({ late: true }));
    });
    const app = await startNew(setup, pipeline("p", { deadline: "1h" }).step("a", { timeout: "1d" }, slow));
    const id = await submit(app);
    const signal = await started.opened;
    app.clock.advance(HOUR);
    expect((await app.wait(id)).error).toMatchObject({ code: "deadline-exceeded", step: "a" });
    await aborted(signal);
    await app.retry(id);
    expect(await app.result(id)).toBeUndefined();
  });

  test("retrying a failed run resumes at the failed step, with fresh attempts", async () => {
    const first = vi.fn(() => ({ n: 1 }));
    const second = ({ attempt, data }) => (attempt < 4 ? throwing()() : data);
    const app = await startNew(
      setup,
      pipeline("p")
        .step("a", first)
        .step("b", { retry: { attempts: 2, delay: 1 } }, second),
    );
    const { id, status } = await finish(app);
    expect(status).toBe("failed");
    await app.retry(id);
    expect(await app.result(id)).toEqual({ n: 1 });
    expect(first).toHaveBeenCalledTimes(1);
    await expect(app.retry(id)).rejects.toMatchObject({ code: "conflict" });
  });

  test("dead letters are retried or dismissed, singly and by filter", async () => {
    let isMended = false;
    const picky = pipeline("p").step("a", ({ data }) => {
      if (!isMended) throw new Rejection(data.code, "No");
    });
    const app = await startNew(setup, picky);
    const runs = await Promise.all(["x", "x", "y", "z"].map((code) => finish(app, { input: { code } })));
    isMended = true;
    await expect(app.deadLetters.dismiss({ id: runs[2].id })).rejects.toThrow('Did you mean "ids"?');
    expect(await app.deadLetters.dismiss({ ids: [] })).toBe(0);
    expect(await app.deadLetters.retry({ pipeline: "p", step: "a", code: "x" })).toBe(2);
    expect(await app.deadLetters.dismiss({ ids: [runs[2].id] })).toBe(1);
    await Promise.all(runs.slice(0, 2).map(({ id }) => app.result(id)));
    expect(await app.get(runs[2].id)).toMatchObject({ status: "failed", dismissedAt: expect.any(String) });
    expect((await app.deadLetters.list()).items).toMatchObject([{ id: runs[3].id }]);
  });
});
