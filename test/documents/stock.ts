import { type DocumentsOptions, documentStore, documents } from "../../src/kits/documents/index.js";
import { type setups, startApp } from "../support/setups.js";

/** A running app with the pipelines `documents` and `claims`, and a way to store a file in either. */
export async function stock(setup: (typeof setups)[number], options: DocumentsOptions = {}) {
  const site = await setup.site();
  const app = await startApp(site, { pipelines: [documents(options), documents({ name: "claims" })] });
  const store = documentStore(app);
  async function add(file, input = {}, pipeline = "documents"): Promise<string> {
    const { id } = await app.submit(pipeline, { file, input });
    // With a short retention, the run may be pruned before its result is asked for.
    await app.result(id).catch(async (error) => (await store.get(id)) ?? Promise.reject(error));
    return id;
  }
  return { app, site, store, add };
}
