import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { openBlobs } from "../../src/app/drivers.js";
import { gate, range } from "../support/runs.js";
import { settingsOf } from "../support/seams.js";
import { setups } from "../support/setups.js";

async function blobsOf(site) {
  const blobs = await openBlobs(settingsOf(site));
  onTestFinished(() => blobs.close?.());
  return blobs;
}

async function* chunks(...parts) {
  for (const part of parts) yield typeof part === "function" ? await part() : part;
}

const read = async (blobs, name) => buffer(await blobs.get(name));

describe.each(setups)("blobs on $name", (setup) => {
  test.each([0, 1, 11])("content of %i MiB comes back whole, through another connection", async (size) => {
    const site = await setup.site();
    const parts = range(size).map(() => randomBytes(1024 ** 2));
    await (await blobsOf(site)).put("a1", chunks(...parts));
    expect((await read(await blobsOf(site), "a1")).equals(Buffer.concat(parts))).toBe(true);
  });

  test("an unknown name is not found, and deleting it is no error", async () => {
    const blobs = await blobsOf(await setup.site());
    await blobs.delete("missing");
    await expect(blobs.get("missing")).rejects.toMatchObject({ code: "not-found" });
  });

  test("deleting removes that object alone", async () => {
    const blobs = await blobsOf(await setup.site());
    const names = ["123", "1234", "meta"];
    await Promise.all(names.map((name) => blobs.put(name, chunks(Buffer.from(name)))));
    await blobs.delete("123");
    await expect(blobs.get("123")).rejects.toMatchObject({ code: "not-found" });
    for (const name of names.slice(1)) expect(String(await read(blobs, name))).toBe(name);
  });

  test("content that throws fails the put with the same error, and leaves nothing to read", async () => {
    const blobs = await blobsOf(await setup.site());
    const error = new Error("The sender hung up");
    await expect(
      blobs.put(
        "a1",
        chunks(Buffer.from("half"), () => Promise.reject(error)),
      ),
    ).rejects.toBe(error);
    await expect(blobs.get("a1")).rejects.toMatchObject({ code: "not-found" });
  });

  test("an object cannot be read until all of it is there", async () => {
    const blobs = await blobsOf(await setup.site());
    const [halfway, rest] = [gate(), gate()];
    const pause = () => {
      halfway.open();
      return rest.opened;
    };
    const putting = blobs.put("a1", chunks(Buffer.from("one "), pause));
    await halfway.opened;
    await expect(blobs.get("a1")).rejects.toMatchObject({ code: "not-found" });
    rest.open(Buffer.from("two"));
    await putting;
    expect(String(await read(blobs, "a1"))).toBe("one two");
  });

  test("check says where the store is", async () => {
    expect(await (await blobsOf(await setup.site())).check()).toMatch(/\w/);
  });
});
