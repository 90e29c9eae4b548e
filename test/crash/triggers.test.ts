import { fork } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { open } from "../../dist/index.js";
import { tempFolder } from "../support/folders.js";
import { range } from "../support/runs.js";
import { startRedis } from "../support/servers/redis.mjs";
import { clusterSite, modes } from "../support/setups.js";
import { QUEUES, triggersFor } from "./triggers.mjs";

const PATIENCE = { timeout: 120_000, interval: 100 };

/** An app that has not been started, and the means to start nodes on its site. */
async function rig(site, role) {
  const [config, folder] = [{ ...site, lease: "2s" }, tempFolder()];
  const app = await open({ log: "silent", ...config, ...triggersFor(role, folder) });
  onTestFinished(() => app.stop({ timeout: 0 }));

  function spawn(sender) {
    const argument = JSON.stringify({ config, folder, role, sender });
    const child = fork(path.join(import.meta.dirname, "trigger-node.mjs"), [argument], { execArgv: [] });
    const exited = once(child, "exit");
    const kill = () => child.kill("SIGKILL") && exited;
    onTestFinished(kill);
    return { started: once(child, "message"), kill };
  }
  const linesOf = (name) =>
    existsSync(`${folder}/${name}`) ? readFileSync(`${folder}/${name}`, "utf8").split("\n").slice(0, -1) : [];
  return { app, spawn, linesOf };
}

describe.each(modes)("triggers under kill -9 on $name", (setup) => {
  test("three nodes that are killed at random run each tick that was due, once", { timeout: 150_000 }, async () => {
    const { app, spawn } = await rig(await setup.site(), "ticking");
    const nextTick = async () => Date.parse((await app.schedules.get("each-second")).nextTimes[0]);
    const firstTick = await nextTick();
    const nodes = range(3).map(() => spawn());
    await nodes[0].started;
    for (const victims of [[randomInt(3)], [randomInt(3)], [0, 1, 2], [randomInt(3)]]) {
      // Within moments of a tick, when the nodes race to fire it.
      const tick = await nextTick();
      await expect.poll(() => Date.now(), { ...PATIENCE, interval: 1 }).toBeGreaterThan(tick + randomInt(15));
      await Promise.all(victims.map((index) => nodes[index].kill()));
      for (const index of victims) nodes[index] = spawn();
      await expect.poll(nextTick, PATIENCE).toBeGreaterThan(tick);
    }
    await expect.poll(nextTick, PATIENCE).toBeGreaterThan(Date.now());
    await Promise.all(nodes.map(({ kill }) => kill()));

    await app.schedules.edit("each-second", { priority: 1 });
    const due = range(((await nextTick()) - firstTick) / 1000).map((second) => firstTick + second * 1000);
    const { items } = await app.list({ limit: 1000 });
    expect(items.map((run) => Date.parse(run.scheduledFor)).sort()).toEqual(due);
  });

  test("each of 50,000 acknowledged messages is in one batch, in its sender's order", {
    timeout: 300_000,
  }, async () => {
    const redis = setup.name === "cluster" ? await startRedis() : undefined;
    onTestFinished(() => redis?.destroy());
    const { app, spawn, linesOf } = await rig(
      redis ? clusterSite({ redis: redis.url }) : await setup.site(),
      "batching",
    );
    const acknowledged = (count) => expect.poll(() => linesOf("acknowledged").length, PATIENCE).toBeGreaterThan(count);

    const nodes = [spawn(0), spawn(1)];
    for (const kills of [1, 2, 3]) {
      await acknowledged(kills * 12_500);
      await Promise.all([nodes.shift().kill(), redis?.call("flushall")]);
      nodes.push(spawn(kills + 1));
    }
    await acknowledged(50_000);
    await Promise.all(nodes.map(({ kill }) => kill()));
    await app.start();
    const unfinished = async () => [
      ...(await app.batches.list({ limit: 1 })).items,
      ...(
        await Promise.all(["waiting", "queued", "running", "waiting"].map((status) => app.list({ status, limit: 1 })))
      ).flatMap(({ items }) => items),
    ];
    await expect.poll(unfinished, PATIENCE).toEqual([]);
    await app.stop();

    // A batch whose step was killed has been seen twice, under one run id.
    const batches = new Map(
      linesOf("batches")
        .map(JSON.parse)
        .map((batch) => [batch.runId, batch]),
    );
    const counts = new Map();
    const misplaced = [...batches.values()].flatMap(({ queueId, messages }) =>
      messages.filter(([sender, number]) => {
        const expected = counts.get(`${queueId} ${sender}`) ?? 0;
        counts.set(`${queueId} ${sender}`, number + 1);
        return number !== expected;
      }),
    );
    const lost = linesOf("acknowledged").filter((line) => {
      const [queueId, sender, number] = line.split(" ");
      return !(Number(number) < counts.get(`${queueId} ${sender}`));
    });
    expect({ misplaced, lost }).toEqual({ misplaced: [], lost: [] });
    expect(new Set([...batches.values()].map(({ queueId }) => queueId)).size).toBe(QUEUES);
  });
});
