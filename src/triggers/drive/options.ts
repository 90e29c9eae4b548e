import { checkName, checkOptions } from "../../pipeline/checks.js";
import { type Duration, toPositiveMilliseconds } from "../../pipeline/duration.js";
import { configError, shown } from "../../pipeline/millrace-error.js";
import type { PipelineDefinition } from "../../pipeline/pipeline.js";
import { checkAddress } from "../download/call.js";
import { type Destination, type DestinationOptions, destinationOf } from "../download/destination.js";

/** What a run is told of its Drive file, as `origin` in its input. */
export type DriveOrigin = {
  service: "drive";
  id: string;
  /** Within the watched folder, such as `Sprint 12/Recording`. */
  path: string;
  /** When it was made or last changed, whichever is earlier: an upload keeps the time that it had on its disk. */
  time?: string;
};

/** The options of `drive`. */
export interface DriveOptions extends DestinationOptions<DriveOrigin> {
  pipeline: string | PipelineDefinition;
  /** The folder's id, or its address in the browser. Its subfolders are watched too. */
  folder: string | undefined;
  /** A service account's key: its file's path, its text or the parsed object. Default: `GOOGLE_APPLICATION_CREDENTIALS`. */
  credentials?: string | object;
  /** The user whom the service account acts for, with domain-wide delegation. */
  subject?: string;
  /** Files that were made before this are left alone. Default: when this folder was first watched. */
  since?: string | Date;
  /** The media types to take, such as `["video/*", "application/pdf"]`. Default: all. */
  types?: readonly string[];
  /** The time between polls. Default: 1 min. */
  every?: Duration;
  /** Names its download pipeline. Give one to each of several `drive` triggers. Default: `drive`. */
  name?: string;
  /** Default: `https://www.googleapis.com/drive/v3`. */
  apiUrl?: string;
}

/** `DriveOptions`, checked and with the defaults filled in. */
export interface Rules extends Pick<DriveOptions, "subject"> {
  name: string;
  folder: string;
  destination: Destination<DriveOrigin>;
  credentials: string | object;
  sinceMs: number | undefined;
  takes(mediaType: string): boolean;
  everyMs: number;
  apiUrl: string;
}

const OPTIONS = ["pipeline", "folder", "credentials", "subject", "since", "types", "every", "input", "name", "apiUrl"];

/** Checks the options. A mistake throws `invalid-config`, naming its place. */
export function readOptions(options: DriveOptions): Rules {
  checkOptions(options, OPTIONS, "drive");
  const name = checkName(options.name ?? "drive", "drive, name");
  const place = options.name === undefined ? "drive" : `drive ${shown(name)}`;
  const mistake = (option: "folder" | "types" | "since" | "subject", expected: string) =>
    configError(`${place}, ${option}`, `expected ${expected}, not ${shown(options[option])}.`);
  const { types = ["*/*"], since = "now", subject, credentials = process.env.GOOGLE_APPLICATION_CREDENTIALS } = options;

  const address = typeof options.folder === "string" ? options.folder.trim() : "";
  const [, folder] = /^(?:https:.*(?:\/folders\/|[?&]id=))?([\w-]+)(?:[/?&#].*)?$/.exec(address) ?? [];
  if (folder === undefined || (!address.startsWith("https:") && folder !== address)) {
    throw mistake("folder", "the folder's id, or its address in the browser");
  }
  if (!Array.isArray(types) || types.length === 0 || !types.every((type) => /^[\w*]+\/[\w.+*-]+$/.test(type))) {
    throw mistake("types", 'a list such as ["video/*", "application/pdf"]');
  }
  const isTime = since instanceof Date || /^\d{4}-\d\d-\d\d/.test(since);
  const sinceMs = since === "now" ? undefined : isTime ? new Date(since).getTime() : Number.NaN;
  if (Number.isNaN(sinceMs)) throw mistake("since", 'a date such as "2026-03-09" or "2026-03-09T00:00:00+07:00"');
  if (subject !== undefined && !/^\S+@\S+$/.test(subject)) throw mistake("subject", "an e-mail address");
  if (!credentials) {
    throw configError(
      `${place}, credentials`,
      "give a service account's key file, or set GOOGLE_APPLICATION_CREDENTIALS.",
    );
  }
  return {
    name,
    folder,
    destination: destinationOf(options, place),
    credentials,
    subject,
    sinceMs,
    takes: (mediaType) => ["*/*", mediaType.replace(/\/.*/, "/*"), mediaType].some((type) => types.includes(type)),
    everyMs: toPositiveMilliseconds(options.every ?? "1m", `${place}, every`),
    apiUrl: checkAddress(options.apiUrl ?? "https://www.googleapis.com/drive/v3", `${place}, apiUrl`),
  };
}
