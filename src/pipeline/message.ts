import type { JsonObject } from "./types.js";

/** Something to tell people. All of it is plain text: no channel reads markup in it. */
export interface Message {
  /** Shown in bold, where the channel can. */
  title?: string;
  /** Of any length. A channel sends a long one in parts. */
  text: string;
  /** For programs: a webhook channel sends it as the event's `type`. Default: `message`. */
  type?: string;
  /** For programs: a webhook channel sends these fields along. Chats leave them out. */
  data?: JsonObject;
}

/** Sends a message to channels of the config, by name. A retried step does not send again what has gone out. */
export type Notify = (to: string | readonly string[], message: Message) => Promise<void>;
