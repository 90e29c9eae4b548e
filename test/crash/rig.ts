import { fork } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { onTestFinished } from "vitest";
import { open } from "../../dist/index.js";
import { tempFolder } from "../support/folders.js";
import { pipelinesFor } from "./pipelines.mjs";

/** A new site, with an app that only submits and reads, and the means to start worker processes on it. */
export async function rig(setup, settings = {}) {
  const config = { ...(await setup.site()), lease: "1s", ...settings };
  const folder = tempFolder();
  const app = await open({ log: "silent", ...config, pipelines: pipelinesFor({ folder }) });
  onTestFinished(() => app.stop({ timeout: 0 }));

  /** Starts a worker. With `dieAt`, it is killed when it comes to the middle of a step for that many times. */
  function spawn({ dieAt } = {}) {
    const child = fork(path.join(import.meta.dirname, "worker.mjs"), [JSON.stringify({ config, folder, dieAt })], {
      execArgv: [],
    });
    const exited = once(child, "exit").then(([code, signal]) => signal ?? code);
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await exited;
    });
    return { child, pid: child.pid, exited, started: once(child, "message") };
  }

  return {
    app,
    spawn,
    submit: async (pipeline, input = {}, options = {}) => (await app.submit(pipeline, { input, ...options })).id,
    /** The work that was started, in order. */
    async journal() {
      const text = await readFile(path.join(folder, "journal"), "utf8").catch(() => "");
      return text
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    },
    /** The work that was committed. */
    commits: async () => (await app.store.db().selectFrom("commits").select("work").execute()).map(({ work }) => work),
  };
}
