import { withoutHonorifics } from "../people/pronouns.js";
import { likeness, mentions, shortened, wordsOf } from "../text/words.js";
import { ownerOf } from "./owner.js";
import { type Line, scriptOf } from "./parts.js";
import type { Claim } from "./questions.js";
import { findQuote, type Span } from "./quotes.js";

/** How many lines from its quote a deadline may have been said. */
const NEARBY_LINES = 6;

/** A task, with only what the transcript bears out. */
export type Task = {
  title: string;
  quote: string;
  /** The place in the transcript of the segment where the quote starts. Null if it was never said. */
  position: number | null;
  at: number | null;
  /** The owner, as the transcript names them. */
  owner: string | null;
  /** The words that give the deadline. */
  due: string | null;
  /** Whether the model gave a deadline in words of its own, so that only the quote can tell it. */
  isDueInQuote: boolean;
};

/** Checks a model's claim against the lines that it was shown. */
export function checked(claim: Claim, lines: readonly Line[]): Task {
  const spans = findQuote(claim.quote, lines);
  const spokenBy = ({ first }: Span) => lines[first]?.speaker ?? null;
  const span = spans.find((each) => mentions(spokenBy(each) ?? "", claim.owner ?? "")) ?? spans[0];
  const nearby = span ? lines.slice(Math.max(0, span.first - NEARBY_LINES), span.last + NEARBY_LINES + 1) : lines;
  const wasDueSaid = claim.due !== null && mentions(nearby.map(({ text }) => text).join(" "), claim.due);
  const line = span && lines[span.first];
  const speakers = new Set(spans.flatMap(({ first, last }) => [first, last].map((at) => lines[at]?.speaker ?? null)));
  const labels = lines.map(({ speaker }) => speaker);
  const owner = ownerOf(claim, { script: scriptOf(lines), labels, speakers: [...speakers] });
  return {
    title: shortened(claim.title, 200),
    quote: shortened(claim.quote, 1000),
    position: line?.position ?? null,
    at: line?.start ?? null,
    owner: owner && shortened(owner, 100),
    due: wasDueSaid ? claim.due : null,
    isDueInQuote: claim.due !== null && !wasDueSaid,
  };
}

/** The tasks in the order that they were said, each once, though parts overlap and meetings end with a recap. */
export function merged(tasks: readonly Task[]): Task[] {
  const kept: Task[] = [];
  const place = ({ position }: Task) => position ?? Number.MAX_SAFE_INTEGER;
  for (const task of tasks.toSorted((a, b) => place(a) - place(b))) {
    const index = kept.findIndex((earlier) => isSame(earlier, task));
    const earlier = kept[index];
    if (!earlier) kept.push(task);
    else if (task.position !== null)
      kept[index] = { ...earlier, owner: earlier.owner ?? task.owner, due: earlier.due ?? task.due };
  }
  return kept;
}

function isSame(one: Task, other: Task): boolean {
  if (one.owner && other.owner && likeness(withoutHonorifics(one.owner), withoutHonorifics(other.owner)) < 1)
    return false;
  if (one.due && other.due && !mentions(one.due, other.due) && !mentions(other.due, one.due)) return false;
  const [title, otherTitle] = [new Set(wordsOf(one.title)), new Set(wordsOf(other.title))];
  const [shorter, longer] = title.size <= otherTitle.size ? [title, otherTitle] : [otherTitle, title];
  // One sentence may give two tasks, so even at one place a title must say no more than the other.
  const isWithin = [...shorter].every((word) => longer.has(word));
  return isWithin && (shorter.size === longer.size || (one.position !== null && one.position === other.position));
}
