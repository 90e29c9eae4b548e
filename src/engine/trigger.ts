import type { Awaitable } from "../pipeline/types.js";
import type { Client } from "./client.js";

/** Something that submits runs by itself. It goes in the config's `triggers`. */
export interface Trigger {
  readonly kind: "trigger";
  /** For logs and `doctor`, such as `folder inbox`. */
  readonly name: string;
  /** The pipelines that it submits to. The app refuses to open without them. */
  readonly pipelines: readonly string[];
  /** Begins, and returns the function that stops it. */
  start(app: Client, context: TriggerContext): Awaitable<() => Awaitable<void>>;
  /** For `doctor`: says what it would do, or throws what is wrong. It changes nothing. */
  check?(context: TriggerContext): Awaitable<string>;
}

/** Where a trigger runs. */
export interface TriggerContext {
  /** The folder that relative paths start from: the config file's, or else the current one. */
  root: string;
  /** The app's data folder, as an absolute path. */
  dataDir: string;
}
