import { onTestFinished } from "vitest";
import { open } from "../../src/index.js";
import { tempFolder } from "./folders.js";

/**
 * The set-ups that behaviour tests run on: `describe.each(setups)("… on $name", (setup) => …)`.
 * `setup.site()` gives the settings of a new, empty installation, which any number of apps may then share.
 */
export const setups = [{ name: "embedded", site: async () => ({ dataDir: tempFolder() }) }];

/** Opens an app on a site, and stops it when the test ends. */
export async function openApp(site, config) {
  const app = await open({ log: "silent", ...site, ...config });
  onTestFinished(() => app.stop({ timeout: 0 }));
  return app;
}

/** Like `openApp`, and starts it. */
export async function startApp(site, config, options) {
  const app = await openApp(site, config);
  await app.start(options);
  return app;
}
