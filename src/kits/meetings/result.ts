import type { DateSource, Segment } from "./recording/index.js";

/**
 * Where an item stands. `pending`: it has an owner, and its card is still to be made. `assigned`: it has an owner
 * and, with a tracker, a card. `unclear`: it waits for an answer. `done`: the follow-up found its card finished.
 */
export type ItemStatus = "pending" | "assigned" | "unclear" | "dropped" | "done";

/** Why an item is unclear. */
export type Doubt = "quote-not-found" | "no-owner" | "unknown-owner" | "ambiguous-owner";

/** A task from a meeting. */
export type MeetingItem = {
  /** From 1, in the order that the tasks were said. */
  number: number;
  title: string;
  /** The owner's name in the roster. Null while nobody is known. */
  owner: string | null;
  /** A day, as `2026-03-09`. */
  due: string | null;
  quote: string;
  /** When the quote was said, in seconds from the start. Null if the transcript has no times, or not the quote. */
  at: number | null;
  status: ItemStatus;
  cardId: string | null;
  cardUrl: string | null;
  /** The owner and the deadline in the meeting's own words. */
  said: { owner: string | null; due: string | null };
  /** Null unless it is unclear. */
  doubt: Doubt | null;
  /** The people that an ambiguous owner may be. */
  candidates: string[];
};

/** What is known of a meeting, but for its items and transcript. */
export type MeetingFacts = {
  title: string;
  /** As `2026-03-09`, in `timezone`. */
  date: string;
  dateSource: DateSource;
  timezone: string;
  /** A code such as `vi`. Null if it could not be told. */
  language: string | null;
  team: string | null;
  filename: string;
  /** In seconds. */
  duration: number | null;
  /** Empty if nobody spoke. */
  summary: string;
  decisions: string[];
  warnings: string[];
};

/** A meeting with its items. `id` is that of the first run that took it in. */
export type Minutes = MeetingFacts & { id: string; items: MeetingItem[] };

/** What a meeting's run returns. */
export type MeetingResult = Minutes & {
  /** As text: a line for each segment, behind its speaker's name. */
  transcript: string;
  /** Whether another run had already dealt with the same bytes. */
  duplicate: boolean;
  /** Only in a dry run: what would have been sent. */
  dryRun?: {
    cards: { title: string; description: string; owner: string; due: string | null }[];
    messages: { to: string[]; title: string; text: string }[];
  };
};

/** Where a stored meeting came from. */
type Provenance = { id: string; pipeline: string; runId: string; createdAt: string };

/** A stored meeting in a list. */
export type MeetingSummary = MeetingFacts & Provenance & { itemCount: number; unclearCount: number };

/** A stored meeting in full. */
export type MeetingRecord = Minutes & Provenance & { transcript: string; segments: Segment[] };
