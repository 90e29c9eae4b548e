import { describe, expect, test, vi } from "vitest";
import { Rejection, RetryAfter, secret } from "../../src/index.js";
import { HOUR, MINUTE } from "../support/fake-clock.js";
import { LEASE_MS } from "./trial/workload.mjs";
import { inWorld } from "./world/world.js";

// Coincidences that are too rare for a random story to be sure of meeting.

const story = (tell, options) => () => inWorld({ ticks: false, ...options }, tell);
const succeeded = async ({ operator }, pipeline) => (await operator.list({ pipeline, status: "succeeded" })).items;

/** Submits an order through a new node, whose first step then takes several leases. */
async function startSlowOrder(world, index) {
  await world.boot(index);
  await world.time.pass(0);
  world.luck = vi.fn(() => 1).mockReturnValueOnce(0);
  await world.callers.submit(world.nodes[index].app);
  await world.time.pass(1);
  return world.callers.recentOrder(0);
}

describe("a clock that is set back", () => {
  test(
    "does not put a queue's batches out of order",
    story(async (world) => {
      const { callers, operator, time } = world;
      for (let sent = 0; sent < 4; sent++) await callers.message(operator);
      time.shift(-HOUR);
      for (let sent = 0; sent < 4; sent++) await callers.message(operator);
      await world.boot(0);
      await time.pass(LEASE_MS);
      time.shift(HOUR);
      expect((await world.audit()).breaches).toEqual([]);
    }),
  );

  test(
    "does not keep a node from renewing its leases",
    story(async (world) => {
      const id = await startSlowOrder(world, 0);
      world.nodes[0].life.skewMs = -HOUR;
      await world.time.pass(3 * LEASE_MS);
      expect((await world.operator.details(id)).failures).toEqual([]);
    }),
  );

  test(
    "does not keep a node from taking over a dead one's work",
    story(async (world) => {
      await world.boot(0);
      const [{ life }] = world.nodes;
      for (const isCutOff of [false, true, false]) {
        life.isCutOff = isCutOff;
        await world.time.pass(LEASE_MS);
      }
      life.skewMs = -HOUR;
      await startSlowOrder(world, 1);
      world.nodes[1].life.kill();
      await world.time.pass(3 * LEASE_MS);
      expect(await succeeded(world, "orders")).toHaveLength(1);
    }),
  );
});

describe("one that cannot be prepared holds up no other", () => {
  test(
    "batch",
    story(async (world) => {
      await world.callers.message(world.operator, { queue: "large", isLarge: true });
      await world.callers.message(world.operator, { queue: "small" });
      world.faultOf = (name) => name === "blobs.put" && "is refused";
      await world.boot(0);
      await world.time.pass(LEASE_MS);
      expect(await succeeded(world, "batches")).toMatchObject([{ id: world.callers.messages[1].ids[0] }]);
      world.faultOf = () => undefined;
      expect((await world.audit()).breaches).toEqual([]);
    }),
  );

  test(
    "schedule",
    story(
      async (world) => {
        const { operator } = world;
        await operator.schedules.add({ name: "abroad", pipeline: "ticks", cron: "* * * * * ?", timezone: "UTC" });
        // As if a node with newer time zone data had added it.
        await operator.store.transaction((tx) => {
          const renamed = (eb) => eb.fn("replace", ["terms", eb.val("UTC"), eb.val("Mars/Gale")]);
          return tx.db().updateTable("schedules").set("terms", renamed).where("name", "=", "abroad").execute();
        });
        await world.boot(0);
        await world.time.pass(5000);
        expect(await succeeded(world, "ticks")).toHaveLength(2);
        expect(world.log.lines).toContainEqual(
          expect.objectContaining({ message: expect.stringContaining("Mars/Gale") }),
        );
      },
      { ticks: true },
    ),
  );
});

describe("a channel", () => {
  async function alertThrough(world, error) {
    world.send = vi.fn().mockRejectedValue(error);
    await world.callers.submit(world.operator, { isDoomed: true });
    await world.boot(0);
    await world.time.pass(4500);
    return (await world.operator.alerts.list()).items[0].deliveries[0].status;
  }

  test(
    "that asks for no wait is still tried only once a second",
    story(async (world) => {
      expect(await alertThrough(world, new RetryAfter(0))).toBe("pending");
      expect(world.send).toHaveBeenCalledTimes(5);
    }),
  );

  test(
    "may refuse an alert with the Rejection of another copy of the package",
    story(async (world) => {
      const foreign = Object.setPrototypeOf(new Rejection("gone", "The chat is gone"), Error.prototype);
      expect(await alertThrough(world, foreign)).toBe("failed");
    }),
  );
});

test(
  "scrubbing secrets out of the ledger's files is tried again after an outage",
  story(async (world) => {
    const scrub = vi.fn().mockReturnValueOnce("is refused");
    world.faultOf = (name) => name === "ledger.upkeep.scrub" && scrub();
    await world.operator.submit("scraps", { input: { token: secret("hunter2") }, file: Buffer.from("scrap") });
    await world.boot(0);
    await world.time.pass(MINUTE + LEASE_MS);
    expect(scrub).toHaveBeenCalledTimes(2);
  }),
);
