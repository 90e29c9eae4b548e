import { MillraceError } from "../pipeline/millrace-error.js";
import { formatSize } from "../pipeline/size.js";

/** The most that an app accepts. Sizes are in bytes. */
export interface Limits {
  /** An uploaded file, or a blob that a step stores. */
  fileSize: number;
  /** An input, a signal, a step's returned value, or an `each`'s list or its results together. */
  valueSize: number;
  /** How deeply such a value may be nested. */
  depth: number;
  /** A run's whole `data`. */
  dataSize: number;
  /** Items in one `each`. */
  items: number;
  /** Unfinished runs in one pipeline. */
  unfinishedRuns: number;
}

/** The limits of an app that sets none. */
export const DEFAULT_LIMITS: Limits = {
  fileSize: 2 * 1024 ** 3,
  valueSize: 16 * 1024 ** 2,
  depth: 64,
  dataSize: 64 * 1024 ** 2,
  items: 100_000,
  unfinishedRuns: 1_000_000,
};

/** The refusal of `subject` for being over one of the size limits. */
export function tooLarge(subject: string, limits: Limits, limit: "fileSize" | "valueSize" | "dataSize"): MillraceError {
  const wayOut = limit === "fileSize" ? "" : " Keep large content in a file or in blobs, or raise the limit.";
  return new MillraceError("too-large", `${subject} is over ${formatSize(limits[limit])} (limits.${limit}).${wayOut}`);
}
