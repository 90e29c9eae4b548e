import type { EngineSpeech } from "../transcriber.js";
import type { Model } from "./model.js";

/** What Whisper's process is asked to do. */
export type Request = { task: "load"; model: Model } | { task: "hear"; audio: Uint8Array; language: string | null };

/** Why it could not: a broken `library`, an `unusable` model, an `outage` of the hub, an unknown `language`, or a bug. */
export type Trouble = "library" | "unusable" | "outage" | "language" | "fault";

/** Its answer. */
export type Reply = { speech: EngineSpeech } | { trouble: Trouble; message: string };

/** Thrown within Whisper's process, to be answered as this kind of trouble. */
export class Troubled extends Error {
  readonly trouble: Trouble;

  constructor(trouble: Trouble, message: string) {
    super(message);
    this.trouble = trouble;
  }
}
