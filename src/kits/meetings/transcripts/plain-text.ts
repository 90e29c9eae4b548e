import { rounded, type Segment } from "./segment.js";
import { looksLikeName, speakersIn, splitLabel } from "./speakers.js";
import { secondsOf, TIME } from "./times.js";

const ENCLOSED = String.raw`[\[(](?<time>${TIME})(?: ?[-–] ?${TIME})?[\])]`;

/** `[Lan] 14:02:11`, as Zoom saves captions. The time is the time of day. */
const CAPTION_HEADING = new RegExp(String.raw`^\[(?<name>[^\]]{1,80})\] (?<time>${TIME})$`);

/** `Lan 0:03` over a paragraph, as in Teams and Otter, or `Lan (00:03): text`. */
const NAME_THEN_TIME = [
  new RegExp(`^(?<name>[^:]{1,80}) (?<time>${TIME})$`),
  new RegExp(`^(?<name>[^:]{1,80}?) ?${ENCLOSED}(?: ?:|$) ?(?<rest>.*)$`),
];

/** `[00:03] text`, `00:00:03 text`, or a time alone, as in Meet. */
const TIME_FIRST = [
  new RegExp(`^${ENCLOSED}(?: ?[-–:])? ?(?<rest>.*)$`),
  new RegExp(String.raw`^(?=\d+:\d+:|\S+$|\S+ [^:]{1,80}:(?: |$))(?<time>${TIME})(?: [-–])?(?: |$)(?<rest>.*)$`),
];

/** What a line says of the time and the speaker, apart from a `Name:` label. */
interface Line {
  time?: number;
  name?: string;
  rest: string;
}

/** The segments of a transcript that was typed, or copied from a meeting's window: one for each tidied line. */
export function readPlainText(texts: readonly string[]): Segment[] {
  const lines = texts.map(readLine);
  const isSpeaker = speakersIn(lines.map(({ rest }) => rest).filter(Boolean));
  const firstCaption = texts.find((text) => CAPTION_HEADING.test(text));
  const zero = firstCaption === undefined ? 0 : (readLine(firstCaption).time ?? 0);
  const segments: Segment[] = [];
  let start: number | null = null;
  let speaker: string | null = null;
  /** A name on a line of its own holds until the next name. A label holds only for the lines that carry on from it. */
  let isUnderHeading = false;

  for (const { time, name, rest } of lines) {
    if (time !== undefined) start = rounded(time >= zero ? time - zero : time + 86_400 - zero);
    const split = name === undefined ? splitLabel(rest) : undefined;
    const labelled = split && isSpeaker(split.label) ? split : undefined;
    const text = labelled?.rest ?? rest;
    const named = name ?? labelled?.label;
    if (named !== undefined) [speaker, isUnderHeading] = [named, text === ""];
    else if (!isUnderHeading && (time !== undefined || !carriesOn(text, segments.at(-1)))) speaker = null;
    if (text !== "") segments.push({ start, end: null, speaker, text });
  }
  return segments;
}

/** A new sentence on a line of its own may be anyone's, as "I'll do it." after "Ann: Who will book the room?" is. */
function carriesOn(text: string, before: Segment | undefined): boolean {
  const isNewSentence = /[.!?…]["”]?$/.test(before?.text ?? "") && /^\p{Lu}/u.test(text);
  return text !== "" && !isNewSentence;
}

function readLine(text: string): Line {
  const groupsOf = (pattern: RegExp) => pattern.exec(text)?.groups;
  const {
    time,
    name,
    rest = "",
  } = groupsOf(CAPTION_HEADING) ??
  TIME_FIRST.map(groupsOf).find(Boolean) ??
  NAME_THEN_TIME.map(groupsOf).find((groups) => looksLikeName(groups?.name ?? "")) ??
  {};
  return time === undefined ? { rest: text } : { time: secondsOf(time), name: name?.trim(), rest };
}
