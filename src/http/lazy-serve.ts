import type { App } from "../app/app.js";
import type { ServeOptions, Server } from "./server.js";

/** Serves an app's HTTP API. It starts no workers: call `app.start()` for those. */
export async function serve(app: App, options?: ServeOptions): Promise<Server> {
  // A program that never serves does not pay for loading the web framework.
  const server = await import("./server.js");
  return server.serve(app, options);
}
