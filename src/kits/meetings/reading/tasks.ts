import { isFirstPerson, withoutHonorifics } from "../people/pronouns.js";
import { likeness, mentions, shortened, wordsOf } from "../text/words.js";
import { type Line, scriptOf } from "./parts.js";
import type { Claim } from "./questions.js";
import { findQuote, type Span } from "./quotes.js";

/** How many lines from its quote a deadline may have been said. */
const NEARBY_LINES = 6;
const PROMISE = new RegExp(
  [
    "i(?:ll| will| can| shall|m going to|m gonna| am going to|m on it)|let me|leave (?:it|that) (?:to|with) me",
    "(?:toi|minh|em|anh|chi|to) (?:se|lam|nhan|lo)|de (?:toi|minh|em|anh|chi|to)",
  ]
    .map((words) => `\\b(?:${words})\\b`)
    .join("|"),
);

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
  const speakers = new Set(spans.map(spokenBy));
  return {
    title: shortened(claim.title, 200),
    quote: shortened(claim.quote, 1000),
    position: line?.position ?? null,
    at: line?.start ?? null,
    owner: ownerOf(claim, lines, { speaker: line?.speaker ?? null, isOnlySpeaker: speakers.size === 1 }),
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

function ownerOf(
  { owner, quote }: Claim,
  lines: readonly Line[],
  { speaker, isOnlySpeaker }: { speaker: string | null; isOnlySpeaker: boolean },
): string | null {
  const isPromise = PROMISE.test(wordsOf(quote).join(" "));
  const self = isOnlySpeaker ? speaker : null;
  if (owner === null) return isPromise ? self : null;
  const isLabel = lines.some((line) => line.speaker === owner);
  if (isFirstPerson(owner) && !isLabel) return isPromise ? self : null;
  // Whoever a model names for an unlabelled "I'll do it" is a guess.
  const evidence = isPromise && speaker === null ? quote : scriptOf(lines);
  return mentions(evidence, withoutHonorifics(owner)) ? shortened(owner, 100) : null;
}

function isSame(one: Task, other: Task): boolean {
  const agree = (a: string | null, b: string | null) => a === null || b === null || likeness(a, b) === 1;
  const [owner, otherOwner] = [one, other].map((task) => task.owner && withoutHonorifics(task.owner));
  if (!agree(owner ?? null, otherOwner ?? null) || !agree(one.due, other.due)) return false;
  const [title, otherTitle] = [new Set(wordsOf(one.title)), new Set(wordsOf(other.title))];
  const [shorter, longer] = title.size <= otherTitle.size ? [title, otherTitle] : [otherTitle, title];
  // One sentence may give two tasks, so even at one place a title must say no more than the other.
  const isWithin = [...shorter].every((word) => longer.has(word));
  return isWithin && (shorter.size === longer.size || (one.position !== null && one.position === other.position));
}
