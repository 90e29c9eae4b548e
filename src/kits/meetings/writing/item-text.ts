import { endOfWork } from "../due/zone.js";
import type { Person } from "../people/roster.js";
import { clockTime, type Segment } from "../recording/index.js";
import type { MeetingFacts, MeetingItem } from "../result.js";
import type { NewCard } from "../trackers/tracker.js";
import { type Phrases, phrasesFor } from "./phrases.js";

/** An item in one line: its title, owner and deadline. */
export function itemLine(item: MeetingItem, phrases: Phrases): string {
  const due = item.due ?? item.said.due;
  const details = [item.owner, due && `${phrases.due.toLowerCase()} ${due}`, phrases.statuses[item.status]];
  return details.some(Boolean) ? `${item.title} (${details.filter(Boolean).join(", ")})` : item.title;
}

/** What an unclear item asks. */
export function questionOf({ doubt, said, candidates }: MeetingItem, phrases: Phrases): string {
  return phrases.doubts[doubt ?? "no-owner"](said.owner ?? "", candidates);
}

/** An item's quote, with its time. */
export function quoteOf({ quote, at }: MeetingItem): string {
  return at === null ? `“${quote}”` : `“${quote}” (${clockTime(at)})`;
}

/** A meeting's title with its day. */
export function headingOf({ title, date }: MeetingFacts): string {
  return `${title} (${date})`;
}

/** A transcript as plain text. */
export function transcriptText(segments: readonly Segment[]): string {
  return segments.map(({ speaker, text }) => (speaker === null ? text : `${speaker}: ${text}`)).join("\n");
}

/** The card of an item that has an owner. */
export function cardFor(meeting: MeetingFacts & { id: string }, item: MeetingItem, people: readonly Person[]): NewCard {
  const phrases = phrasesFor(meeting.language);
  const owner = people.find(({ name }) => name === item.owner) ?? { name: item.owner ?? "" };
  const lines = [
    quoteOf(item),
    `${phrases.owner}: ${owner.name}`,
    ...(item.due === null && item.said.due ? [`${phrases.due}: ${item.said.due}`] : []),
    `${phrases.meeting}: ${headingOf(meeting)}`,
  ];
  return {
    title: item.title,
    description: lines.join("\n"),
    owner,
    due: item.due,
    dueAt: item.due && endOfWork(item.due, meeting.timezone),
    marker: `millrace-${meeting.id}-${item.number}`,
  };
}
