import { fold, wordsOf } from "../text/fold.js";

/** A colon that ends a label, unlike that of `10:30` or `https://`. */
const COLON = /(?<!\d)[:：](?!\/\/)|[:：](?=\s|$)/;

/** What clearly parts a value from the words of the next label: a gap, dot leaders, punctuation or a number's end. */
const LAST_BREAK = /^.*(?: {2,}|[_…] ?|\.\. ?|(?<=\S{2}[\p{Ll}\d])[.;,] |(?<=\d) )(?=\p{L}[^\d]*$)/u;

const TAIL = String.raw`(?: \p{Ll}+| \p{Lu}{2,}| (?:of|and) \p{Lu}\p{Ll}+)*`;
const PHRASE = String.raw`(?:\p{Lu}\p{Ll}+(?= \p{Ll})(?: (?:of|and) \p{Lu}\p{Ll}+)?|Số|Mã)${TAIL}|\p{Lu}[\p{L}.-]*`;

/** The words that look like a label at the end of a text: `Giới tính`, `Số CCCD`, `Date of Birth`, `Nơi cấp / Place`. */
const LIKELY_LABEL = new RegExp(String.raw`(?<=^| )(?:${PHRASE})(?: ?/ ?\p{L}[\p{L} ]*| ?\([^()]*\))? ?$`, "u");

const LONGEST_LABEL = 60;

/** The source of a pattern that finds a label in folded text, whatever stands between its words. */
export function labelPattern(label: string): string {
  const words = wordsOf(label.normalize("NFC")).map(({ text }) => text);
  const end = /\d$/.test(words.at(-1) ?? "") ? String.raw`(?![\p{L}\p{N}])` : String.raw`(?!\p{L})`;
  return String.raw`(?<![\p{L}\p{N}])${words.join(String.raw`[^\p{L}\p{N}]{0,4}`)}${end}`;
}

/** Tells a value from the other labels around it. Forms put several on a line: `Họ tên: Lê An Giới tính: Nam`. */
export class Neighbours {
  readonly #endsWithKnown: RegExp;
  readonly #isAllKnown: RegExp;

  /** `labels` are those of all the user's rules. */
  constructor(labels: readonly string[]) {
    const known = `(?:${labels.map(labelPattern).join("|") || "(?!)"})`;
    this.#endsWithKnown = new RegExp(String.raw`${known}(?: ?\([^()]*\))? ?$`, "u");
    this.#isAllKnown = new RegExp(String.raw`^(?:${known}[ ]?(?:\([^()]*\) ?)?){1,8}$`, "u");
  }

  /** Whether the text is nothing but labels of the user's rules, as a table's headings are. */
  areLabels(text: string): boolean {
    return this.#isAllKnown.test(fold(text.trim()));
  }

  /** Where the next label starts in a line, and whether only its capital letter says so. */
  nextLabelIn(line: string): { index: number; isGuess: boolean } | undefined {
    const colon = line.search(COLON);
    if (colon < 0) return undefined;
    const start = Math.max(0, colon - LONGEST_LABEL);
    const before = line.slice(start, colon);
    const known = fold(before).search(this.#endsWithKnown);
    if (known >= 0) return { index: start + known, isGuess: false };

    const afterBreak = LAST_BREAK.exec(before)?.[0].length;
    const likely = before.search(LIKELY_LABEL);
    // A number or a comma is also found within values: `27 Lê Lợi, Huế Điện thoại:`.
    const isGap = afterBreak !== undefined && /(?: {2}|[_…] ?|\.\. ?)$/.test(before.slice(0, afterBreak));
    // A unit may follow the leaders: `....850.... triệu đồng Thời hạn:`.
    const isUnitNext = isGap && likely > afterBreak && /\p{Ll}/u.test(before.charAt(afterBreak));
    const index = isGap && !isUnitNext ? afterBreak : likely;
    return index < 0 ? undefined : { index: start + index, isGuess: index !== afterBreak && start + index > 0 };
  }
}
