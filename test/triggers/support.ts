import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { expect } from "vitest";
import { pipeline, Rejection, watchFolder } from "../../src/index.js";
import { filesIn, tempFolder } from "../support/folders.js";
import { memoryLog } from "../support/runs.js";
import { startApp } from "../support/setups.js";

/** Returns its input and its file's text, and rejects the text `bad`. */
export const intake = pipeline("intake").step("read", async ({ data, file }) => {
  const text = String(await file.bytes());
  if (text === "bad") throw new Rejection("corrupt", "The file is damaged");
  return { ...data, text };
});

/** A site with an inbox, which any number of apps may then watch. */
export async function inboxOn(setup) {
  const site = { ...(await setup.site()), root: tempFolder() };
  const inbox = path.join(site.root, "inbox");
  const at = (name) => path.join(inbox, name);
  let markers = 0;

  async function drop(name, content) {
    await mkdir(path.dirname(at(name)), { recursive: true });
    await writeFile(at(name), content);
  }

  async function watch(options = {}, config = {}, startOptions = undefined) {
    const log = memoryLog();
    const trigger = watchFolder({ pipeline: "intake", path: "inbox", settle: 30, scanEvery: 50, ...options });
    const app = await startApp(site, { pipelines: [intake], triggers: [trigger], log, ...config }, startOptions);
    const runs = async () => (await app.list({ limit: 1000 })).items;
    const names = async () => (await runs()).map(({ file }) => file.name).sort();
    return {
      app,
      runs,
      /** The names of the files that have a run, without the markers of `catchUp`. */
      taken: async () => (await names()).filter((name) => !name.startsWith("marker")),
      complaints: () => log.lines.filter(({ level, folder }) => folder && (level === "warn" || level === "error")),
      /** Sends files through one after another. By then, whatever was dropped before has had its chance. */
      async catchUp() {
        for (let round = 0; round < 2; round++) {
          const name = `marker${markers++}`;
          await drop(name, name);
          await expect.poll(names).toContain(name);
        }
      },
    };
  }

  /** The text of each file in the inbox, by its path. */
  async function contents() {
    const read = async (file) => [path.relative(inbox, file), await readFile(file, "utf8").catch(() => "moving")];
    return Object.fromEntries(await Promise.all((await filesIn(inbox)).map(read)));
  }

  return { site, inbox, at, drop, watch, contents };
}
