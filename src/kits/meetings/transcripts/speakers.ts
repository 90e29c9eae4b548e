import { tidy } from "./segment.js";

/** `Lan: text`, also behind a dash or `>>`, and in bold. A colon between digits or before `//` is not a label's. */
const LABELLED = /^(?:[-–•] |>> ?)?(?:\*\*)?([^:：*]{1,80}?)(?:\*\*)? ?[:：](?!\/\/|(?<=\d:)\d)(?:\*\*)? ?(.*)$/u;

/** What minutes and speakers put before a colon without naming anyone. */
const HEADINGS = new RegExp(
  `^(?:${[
    "notes?|nb|ps|to ?-?do|actions?(?: (?:item|point)s?)?|tasks?|agenda|decisions?|decided|summary|next steps?",
    "date|time|title|subject|topic|location|duration|attendees|participants|present|absent|meeting|transcript",
    "deadline|due(?: date)?|owner|status|updates?|reminder|questions?|answer|example|problem|issue|important|link",
    "first(?:ly)?|second(?:ly)?|third(?:ly)?|next|finally|also|so|ok(?:ay)?|well|yes|no|(?:step|item|option) \\w+",
    "(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow",
    "ghi chú|lưu ý|chú ý|kết luận|quyết định|nội dung|chủ đề|ngày|thời gian|địa điểm|thành phần|tham dự|chủ trì",
    "thư ký|hạn(?: chót)?|việc(?: cần làm| \\d+)?|ví dụ|câu hỏi|vấn đề|tóm tắt|thứ \\S+|cuộc họp|biên bản",
  ].join("|")})$`,
  "iu",
);

const LOWER_CASE_PARTS = /^(?:anh|chị|em|cô|chú|bác|ông|bà|thầy|sếp|van|von|der|den|de|da|di|la|le|bin|al|of)$/u;

/** The label that a line starts with, which may or may not be a name, and the rest of it. */
export function splitLabel(line: string): { label: string; rest: string } | undefined {
  const [, label, rest = ""] = LABELLED.exec(line) ?? [];
  return label === undefined ? undefined : { label: tidy(label), rest };
}

/** The words of a label, without an aside such as `(Guest)` or `| Sales`. */
function wordsOf(label: string): string[] {
  return label.replace(/ ?\(.*\)| [|–-] .*/u, "").split(/,? /);
}

function couldBeName(label: string): boolean {
  const words = wordsOf(label);
  return /[\p{L}\d]/u.test(label) && words.length <= 6 && !/[!?"“”;]/.test(label) && !HEADINGS.test(words.join(" "));
}

/** Whether a label is written as names are: `Trần Thị Lan`, `anh Minh`, `Smith, John (Guest)`, `SPEAKER_01`. */
export function looksLikeName(label: string): boolean {
  const isNamePart = (word: string) => !/^\p{Ll}/u.test(word) || LOWER_CASE_PARTS.test(word);
  return couldBeName(label) && /[\p{Lu}\p{Lo}]/u.test(label) && wordsOf(label).every(isNamePart);
}

/**
 * Tells which labels in these lines name a speaker. People choose display names such as `minh.nguyen`, so where most
 * lines have a label, one need not look like a name: it is enough that it recurs, or is short.
 */
export function speakersIn(lines: readonly string[]): (label: string) => boolean {
  const labels = lines.flatMap((line) => splitLabel(line)?.label ?? []).filter(couldBeName);
  const counts = new Map<string, number>();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  const isDialogue = labels.length > 1 && labels.length >= lines.length / 2;
  const isUsual = (label: string) => (counts.get(label) ?? 0) > 1 || !/^\p{Lu}\S* \p{Ll}|( \S+){3}/u.test(label);
  return (label) => looksLikeName(label) || (isDialogue && counts.has(label) && isUsual(label));
}
