import { readdir, symlink } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { pipeline } from "../../src/index.js";
import { tempFolder } from "../support/folders.js";
import { modes, setups } from "../support/setups.js";
import { inboxOn } from "./support.js";

const move = true;

describe.each(modes)("a watch folder that moves files, on $name", (setup) => {
  test("each goes to done/ or failed/ with its subfolders, duplicates too, and none is overwritten", async () => {
    const { drop, watch, contents } = await inboxOn(setup);
    const { taken } = await watch({ move });
    await drop("HS-1/a.txt", "good");
    await drop("b.txt", "bad");
    const shelved = { "done/HS-1/a.txt": "good", "failed/b.txt": "bad" };
    await expect.poll(contents).toEqual(shelved);

    await drop("HS-1/a.txt", "better");
    await drop("again.txt", "bad");
    await expect.poll(contents).toEqual({ ...shelved, "done/HS-1/a (2).txt": "better", "failed/again.txt": "bad" });
    expect(await taken()).toEqual(["a.txt", "a.txt", "b.txt"]);
  });

  test("a file stays until its run ends, even if that is after a restart", async () => {
    const { drop, watch, contents } = await inboxOn(setup);
    await drop("a.txt", "good");
    const first = await watch({ move }, {}, { workers: false });
    await expect.poll(first.taken).toEqual(["a.txt"]);
    await first.app.stop();
    expect(await contents()).toEqual({ "a.txt": "good" });

    const second = await watch({ move });
    await expect.poll(contents).toEqual({ "done/a.txt": "good" });
    expect(await second.taken()).toEqual(["a.txt"]);
  });

  test("a file that has changed unnoticed is not moved for its earlier content's run", async () => {
    const held = pipeline("intake").waitFor("go");
    const { drop, watch, contents } = await inboxOn(setup);
    await drop("a.txt", "first");
    const { app, runs } = await watch({ move, events: false, scanEvery: "1h" }, { pipelines: [held] });
    await expect.poll(runs).toHaveLength(1);
    await drop("a.txt", "second");
    await app.signal((await runs())[0].id, "go");

    await expect.poll(runs).toHaveLength(2);
    expect(await contents()).toEqual({ "a.txt": "second" });
    await app.cancel((await runs())[0].id);
    await expect.poll(contents).toEqual({ "failed/a.txt": "second" });
  });

  test("two apps move each file once", async () => {
    const { drop, watch, contents } = await inboxOn(setup);
    const [first, second] = [await watch({ move }), await watch({ move })];
    const names = Array.from({ length: 30 }, (_, n) => `${n}.txt`);
    await Promise.all(names.map((name) => drop(name, name)));
    await expect.poll(contents).toEqual(Object.fromEntries(names.map((name) => [`done/${name}`, name])));
    expect([...first.complaints(), ...second.complaints()]).toEqual([]);
  });
});

test("a name at the length limit still gets a number", async () => {
  const { drop, watch, contents } = await inboxOn(setups[0]);
  const name = `${"đ".repeat(125)}.txt`;
  await drop(`done/${name}`, "earlier");
  await drop(name, "later");
  await watch({ move });
  await expect.poll(contents).toEqual({ [`done/${name}`]: "earlier", [`done/${"đ".repeat(123)} (2).txt`]: "later" });
});

test("a link named done does not lead files out of the folder", async () => {
  const { at, drop, watch } = await inboxOn(setups[0]);
  const outside = tempFolder();
  await drop("a.txt", "good");
  await symlink(outside, at("done"));
  const { complaints } = await watch({ move });
  await expect.poll(complaints).toMatchObject([{ file: "a.txt" }]);
  expect(await readdir(outside)).toEqual([]);
});
