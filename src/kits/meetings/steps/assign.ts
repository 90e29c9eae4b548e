import { Rejection, type StepContext, shown } from "../../../index.js";
import type { MeetingItem } from "../result.js";
import { readHead, readItem } from "../store/read.js";
import { changeItem } from "../store/write.js";
import { type Teams, teamNamed } from "../teams.js";
import type { Card, NewCard, Tracker } from "../trackers/tracker.js";
import { cardFor } from "../writing/item-text.js";

type Context = Pick<StepContext<unknown>, "app" | "runId" | "signal" | "once" | "onCommit">;

/** Where an item is. `answeredBy` is the run of its answer, if that is what files it. */
export interface ItemPlace {
  id: string;
  number: number;
  answeredBy: string | null;
}

/** Makes a pending item's card, if there is a tracker, and returns the item as it then stands. */
export async function assignItem(context: Context, teams: Teams, place: ItemPlace): Promise<MeetingItem> {
  const { store } = context.app;
  const [meeting, found] = [await readHead(store, place.id), await readItem(store, place.id, place.number)];
  if (!meeting || !found) throw new Rejection("not-found", `The meeting ${place.id} has been deleted.`);
  if (found.item.status !== "pending" || found.answeredBy !== place.answeredBy) return found.item;

  const { tracker, people } = teamNamed(teams, meeting.team);
  const card = tracker && (await makeCard(context, tracker, cardFor(meeting, found.item, people), place));
  const change = { status: "assigned", cardId: card?.id ?? null, cardUrl: card?.url ?? null } as const;
  context.onCommit((tx) => changeItem(tx, place, change));
  return { ...found.item, ...change };
}

function makeCard({ app, runId, signal, once }: Context, tracker: Tracker, card: NewCard, place: ItemPlace) {
  let hasLooked = false;
  async function find() {
    const found = await tracker.find(card.marker, { signal });
    hasLooked = true;
    return found ? checkedCard(found, "find") : undefined;
  }
  async function create() {
    // `once` knows nothing of another run's tries, nor of this one's before a rerun.
    const before = await app.store.transaction((tx) => changeItem(tx, place, {}, { tried_by: runId }));
    const made = before?.triedBy && !hasLooked ? await find() : undefined;
    signal.throwIfAborted();
    return made ?? checkedCard(await tracker.create(card, { signal }), "create");
  }
  return once(`card ${card.marker}`, create, { recover: find });
}

function checkedCard(card: Card, method: string): { id: string; url: string | null } {
  if (["string", "number"].includes(typeof card?.id)) return { id: String(card.id), url: card.url ?? null };
  throw new Rejection("invalid-output", `The tracker's ${method} must return { id, url }, not ${shown(card)}.`);
}
