import type { FormEntry } from "../read/source.js";
import { fold } from "../text/fold.js";
import { cellBelow, type Surroundings } from "./columns.js";
import { labelPattern, Neighbours } from "./neighbours.js";

const LONGEST_VALUE = 1000;

/** The rank of a label that a colon or the edge of a cell follows. One that starts its line ranks one higher. */
const SET_OFF = 2;

/** Between a label and its colon there may be a translation or a unit: `Họ tên / Full name:`, `Amount (USD):`. */
const LABEL_END = /^ *(?:\([^)\n]{0,60}\) *|\/[^:\t\n\d]{0,60}(?=[:\t]|\n|$))?(?<separator> *[:：=#\t])?/;

/** Colons, dashes and dot leaders before a value. A dash that touches a digit is a minus sign. */
const FILLER = /^(?:[ \t:：_…]|\.(?!\d)|(?<=\.)\.|[-–—](?=[ -]))*/;

/** Words that carry a label on to its colon: `Họ tên người vay:` for the label `Họ tên`. */
const REST_OF_LABEL = /^\p{L}+(?: \p{Ll}+){0,4} ?[:：]/u;

/** Forms ask for a sum twice: `Số tiền: Bằng số: … Bằng chữ: …`. */
const IN_FIGURES = /^\(?(?:bằng số|bang so|in figures)\)? ?:/iu;

const CELL_END = /\t| \| /;

/** Text in which a field's value may be. */
export interface Place {
  readonly value: string;
  /** The label as the document has it, with any unit. */
  readonly caption?: string;
  /** Why it may be more or less than the value. */
  readonly doubt?: string;
}

/** Finds the values that labels introduce in one document. */
export class LabelledText {
  readonly #text: string;
  readonly #folded: string;
  readonly #form: readonly FormEntry[];
  readonly #neighbours: Neighbours;

  /** `allLabels` are those of every rule, since one field's label ends another's value. */
  constructor(text: string, form: readonly FormEntry[], allLabels: readonly string[]) {
    this.#neighbours = new Neighbours(allLabels);
    this.#text = text;
    this.#folded = fold(text);
    this.#form = form;
  }

  /**
   * What follows each use of the labels, the likeliest first: form fields, then labels set off by a colon or a table
   * cell, and only if there is none, the same words in running text. `limit` bounds the uses tried of each label.
   */
  valuesOf(labels: readonly string[], limit = 200): Place[] {
    const inForm = labels.flatMap((label) => this.#inForm(label));
    if (inForm.length > 0) return inForm.filter(({ value }) => value !== "");
    const uses = labels.flatMap((label) => this.#inText(label, limit));
    const best = Math.max(...uses.map(({ rank }) => rank));
    return uses
      .filter(({ rank, value }) => value !== "" && (rank >= SET_OFF || best < SET_OFF))
      .sort((a, b) => b.rank - a.rank);
  }

  #inForm(label: string): Place[] {
    const wanted = spelling(label);
    const isNamed = ({ name, captions }: FormEntry) =>
      [name, ...captions, ...captions.flatMap((caption) => caption.split(/[/()]/))].map(spelling).includes(wanted);
    return this.#form.filter(isNamed).map(({ value }) => ({ value, caption: label }));
  }

  #inText(label: string, limit: number): (Place & { rank: number })[] {
    const uses: (Place & { rank: number })[] = [];
    for (const { 0: written, index } of this.#folded.matchAll(new RegExp(labelPattern(label), "gu"))) {
      const start = index + written.length;
      const rest = this.#text.slice(start, start + LONGEST_VALUE).replace(/^[.)](?=[ :\t])/, "");
      const [after = "", below = ""] = rest.split(/\n+/, 2);
      const preceding = this.#text.slice(Math.max(0, index - LONGEST_VALUE), index);
      const before = preceding.slice(preceding.lastIndexOf("\n") + 1);
      const end = LABEL_END.exec(after);
      const ending = end?.[0] ?? "";
      const cell = cellBelow({ before, after, below }, this.#neighbours);
      const isSetOff = cell !== undefined || end?.groups?.separator !== undefined;
      const startsLine = /(?:^|[\n\t/(]|[.;] )[^\p{L}]*$/u.test(preceding.slice(-12));
      const rank = (isSetOff ? SET_OFF : 0) + (startsLine ? 1 : 0);
      const place =
        cell === undefined ? this.#placeAfter({ before, after, below }, ending, rank > 0) : { value: cell.trim() };
      if (uses.push({ ...place, caption: this.#text.slice(index, start) + ending, rank }) === limit) break;
    }
    return uses;
  }

  /** The value on the label's line or, if nothing follows the label, on the next. */
  #placeAfter({ after, below }: Surroundings, ending: string, mayBeBelow: boolean): Place {
    const rest = after.slice(ending.length);
    const [more] = (/[:：=#\t]/.test(ending) ? undefined : REST_OF_LABEL.exec(rest)) ?? [];
    if (more && !this.#neighbours.areLabels(more.slice(0, -1))) {
      const { value } = this.#firstValueIn(withoutFiller(rest.slice(more.length)));
      return { value, doubt: `its label goes on with "${more}"; give the whole label` };
    }

    const beside = withoutFiller(rest);
    const isBelowAnotherField = /^[^:]{1,40}:(?!\d)|\S\t+\S/.test(withoutFiller(below));
    const place = this.#firstValueIn(
      beside === "" && mayBeBelow && !isBelowAnotherField ? withoutFiller(below) : beside,
    );
    return !/[:：]/.test(ending) && this.#neighbours.areLabels(place.value) ? { value: "" } : place;
  }

  /** The start of a line, up to the next cell or label. */
  #firstValueIn(line: string): Place {
    const [cell = ""] = line.split(CELL_END, 1);
    const next = this.#neighbours.nextLabelIn(cell);
    const upToNext = next ? cell.slice(0, next.index).replace(/(?<!\.)[.;,] +$| [-–—] +$/, "") : cell;
    const value = upToNext.replace(/(?:[_…]|\.\.)[ ._…]*$/, "").trim();
    if (!next?.isGuess) return { value };
    return { value, doubt: `it is a guess where it ends in "${cell.slice(0, 80)}"; add a rule for the next label` };
  }
}

function withoutFiller(text: string): string {
  return text.replace(FILLER, "").replace(IN_FIGURES, "").replace(FILLER, "");
}

/** `Full name`, `full_name` and `fullName` are spelled alike. */
function spelling(name: string): string {
  return fold(name.normalize("NFC")).replace(/[^\p{L}\p{N}]/gu, "");
}
