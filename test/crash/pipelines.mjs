import { once as next } from "node:events";
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import path from "node:path";
import { defineKit, pipeline } from "../../dist/index.js";

const range = (length) => Array.from({ length }, (_, index) => index);

async function createCommits(tx) {
  const { schema } = tx.db();
  await schema.createTable("commits").addColumn("work", "text").execute();
  await schema.createIndex("commits_by_work").on("commits").column("work").execute();
}

/**
 * The crash tests' pipelines. They leave two kinds of evidence: a line in the folder's journal whenever work starts,
 * which no kill undoes, and a row in `commits` whenever it commits.
 */
export function pipelinesFor({ folder, midStep, store }) {
  const note = (entry) =>
    appendFileSync(path.join(folder, "journal"), `${JSON.stringify({ ...entry, pid: process.pid })}\n`);

  const witnessed = (body) => async (context) => {
    const { runId, step, item, data, onCommit } = context;
    const work = [runId, step, item].join(" ").trim();
    const committed = await store().db().selectFrom("commits").select("work").where("work", "=", work).execute();
    note({ work, runId, lock: data.lock, wasCommitted: committed.length > 0 });
    onCommit((tx) => tx.db().insertInto("commits").values({ work }).execute());
    return body(context);
  };

  // The outside service takes no key, but can be searched. A second shipment under one key would throw.
  function ship(key) {
    midStep();
    mkdirSync(path.join(folder, key));
    midStep();
    return key;
  }
  const findShipment = (key) => (existsSync(path.join(folder, key)) ? key : undefined);

  const noRetry = { retry: { attempts: 1 } };
  const pipelines = [
    pipeline("orders")
      .step(
        "check",
        noRetry,
        witnessed(() => void midStep()),
      )
      .each(
        "shipments",
        noRetry,
        () => range(3),
        witnessed(({ once }) => once("ship", ship, { recover: findShipment })),
      )
      .step(
        "close",
        noRetry,
        witnessed(({ data }) => midStep() ?? { shipments: data.shipments }),
      ),

    pipeline("long").each(
      "squares",
      noRetry,
      ({ data }) => range(data.count),
      ({ item }) => {
        note({ item });
        midStep();
        return item * item;
      },
    ),

    pipeline("risky").step(
      "parse",
      noRetry,
      witnessed(({ data }) => {
        if (data.isPoison) process.kill(process.pid, "SIGKILL");
      }),
    ),

    // The first process to run it does what its input says. Any other finishes at once.
    pipeline("troubled").step(
      "work",
      noRetry,
      witnessed(async ({ data }) => {
        const marker = path.join(folder, `first ${data.name}`);
        if (mkdirSync(marker, { recursive: true }) === undefined) return { pid: process.pid };
        const signalled = data.waitsFor && next(process, data.waitsFor);
        note({ isStalled: true });
        if (data.blockMs) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, data.blockMs);
        await signalled;
        return { pid: process.pid };
      }),
    ),
  ];
  return [defineKit({ name: "crash", pipelines, migrations: [createCommits] })];
}
