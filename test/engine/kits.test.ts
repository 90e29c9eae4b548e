import { text } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { defineKit, pipeline } from "../../src/index.js";
import { DAY } from "../support/fake-clock.js";
import { addNote, createNotes, notesIn, notesKit } from "../support/notes-kit.js";
import { finish, range, startNew, submit, throwing } from "../support/runs.js";
import { openApp, setups } from "../support/setups.js";

const kitWith = (...migrations) => ({ pipelines: [defineKit({ name: "notes", migrations })] });

describe.each(setups)("kits on $name", (setup) => {
  test("each migration runs once and in order, even when apps open together", async () => {
    const site = await setup.site();
    await Promise.all(range(3).map(() => openApp(site, kitWith(createNotes, addNote("first")))));
    const app = await openApp(site, kitWith(createNotes, addNote("first"), addNote("second")));
    expect(await notesIn(app.store)).toEqual(["first", "second"]);
    await expect(openApp(site, kitWith(createNotes))).rejects.toThrow("upgrade the kit");
  });

  test("a migration that fails names itself and leaves nothing behind", async () => {
    const site = await setup.site();
    const refusal = { code: "invalid-config", message: 'kit "notes", migrations[1]: It broke' };
    await expect(openApp(site, kitWith(createNotes, throwing()))).rejects.toMatchObject(refusal);
    expect(await notesIn((await openApp(site, kitWith(createNotes, addNote("mended")))).store)).toEqual(["mended"]);
  });

  test("onCommit writes with the attempt that commits, and with no other", async () => {
    const noting = pipeline("p")
      .use(notesKit())
      .each(
        "all",
        { retry: { delay: 1 } },
        () => ["a", "b"],
        ({ item, attempt, onCommit }) => {
          onCommit(addNote(`${item}${attempt}`));
          if (attempt === 1) throw new Error("After the hook was given");
        },
      );
    const app = await startNew(setup, noting);
    await finish(app);
    expect(await notesIn(app.store)).toEqual(["a2", "b2"]);
  });

  test("a hook whose SQL fails is undone, and fails its own step alone", async () => {
    const noting = pipeline("p").step("a", { retry: { attempts: 1 } }, ({ data, onCommit }) => {
      onCommit(addNote(`note ${data.n}`));
      if (data.n === 1) onCommit((tx) => tx.db().deleteFrom("missing").execute());
      return { noted: true };
    });
    const app = await startNew(setup, notesKit(noting));
    const runs = await Promise.all(range(3).map((n) => finish(app, { input: { n } })));
    expect(runs.map(({ status }) => status)).toEqual(["succeeded", "failed", "succeeded"]);
    expect(runs[1].error).toMatchObject({ code: "step-failed", message: expect.stringContaining("missing") });
    expect(await notesIn(app.store)).toEqual(["note 0", "note 2"]);
  });

  test("a transaction is all or nothing, and cannot be used once it has ended", async () => {
    const app = await openApp(await setup.site(), kitWith(createNotes));
    await expect(app.store.transaction((tx) => addNote("undone")(tx).then(throwing()))).rejects.toThrow("It broke");
    const leaked = await app.store.transaction(async (tx) => addNote("kept")(tx).then(() => tx));
    await expect(addNote("late")(leaked)).rejects.toMatchObject({ code: "closed" });
    expect(await notesIn(app.store)).toEqual(["kept"]);
  });

  test.each([
    ["in the commit", ({ file, onCommit }) => onCommit((tx) => tx.blobs.retain(file, "record:1"))],
    ["by the step", ({ file, blobs }) => blobs.retain(file, "record:1")],
  ])("a retained blob outlives its run, until it is released: %s", async (_, keep) => {
    const app = await startNew(setup, pipeline("p").step("keep", keep));
    const { id, file } = await finish(app, { file: Buffer.from("original") });
    app.clock.advance(31 * DAY);
    await app.gc({ grace: 0 });
    await expect.poll(() => app.get(id)).toBeUndefined();
    expect(await text(await app.openBlob(file))).toBe("original");
    await app.store.transaction((tx) => tx.blobs.release(file, "record:1"));
    await app.gc({ grace: 0 });
    await expect(app.openBlob(file)).rejects.toMatchObject({ code: "not-found" });
  });

  test("a kit can erase a blob together with its runs, finished or not", async () => {
    const keep = vi.fn(({ file, blobs }) => blobs.retain(file, "record:1"));
    const app = await startNew(setup, pipeline("p").step("keep", keep));
    const options = { file: Buffer.from("original"), lock: "L" };
    const [done, delayed] = [await finish(app, options), await submit(app, { ...options, delay: "1d" })];
    await app.store.transaction(async (tx) => {
      await tx.eraseRuns([done.id, delayed, "unknown", "not\0an id"]);
      await tx.eraseBlob(done.file, "record:1");
    });
    expect((await app.list()).items).toEqual([]);
    await expect(app.openBlob(done.file)).rejects.toMatchObject({ code: "not-found" });
    expect((await finish(app, options)).status).toBe("succeeded");
  });
});
