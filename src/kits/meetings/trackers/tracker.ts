import { checkFunction, configError, shown } from "../../../index.js";
import type { Person } from "../people/roster.js";

type Awaitable<Value> = Value | Promise<Value>;

/** A card to make. Its title and description are plain text, with words from the meeting in them. */
export interface NewCard {
  title: string;
  description: string;
  owner: Person;
  /** A day, as `2026-03-09`. */
  due: string | null;
  /** 17:00 on that day in the meeting's zone, in ISO 8601. */
  dueAt: string | null;
  /** Letters, digits and dashes that stand for this item alone. Store it with the card, where `find` will see it. */
  marker: string;
}

/** A card that exists. */
export type Card = { id: string; url?: string | null };

/** What each of a tracker's calls is given. */
export interface TrackerCall {
  signal: AbortSignal;
}

/** Where tasks go. A `Rejection` fails the run. Any other error is an outage, and the call is tried for 24 hours. */
export interface Tracker {
  /** Makes a card, in one try. */
  create(card: NewCard, call: TrackerCall): Awaitable<Card>;
  /** The card with this marker, even if it was moved or archived. Asked whenever a `create` may have gone through. */
  find(marker: string, call: TrackerCall): Awaitable<Card | undefined>;
  /** Those of these cards that are finished or gone. Without it, the follow-up leaves cards out. */
  finished?(ids: readonly string[], call: TrackerCall): Awaitable<readonly string[]>;
  /** For `doctor`: says what it found, or throws what is wrong. It changes nothing. */
  check?(): Awaitable<string>;
}

/** Refuses anything but a tracker. */
export function checkTracker(tracker: Tracker, place: string): Tracker {
  if (typeof tracker !== "object" || !("create" in tracker)) {
    throw configError(place, `expected trello({ … }) or an object with create and find, not ${shown(tracker)}.`);
  }
  for (const method of ["create", "find"] as const) checkFunction(tracker[method], `${place}.${method}`);
  return tracker;
}
