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

const CELL_END = /\t| \| /;

/** Text in which a field's value may be. */
export interface Place {
  readonly value: string;
  /** The label as the document has it, with any unit. */
  readonly caption?: string;
  /** The whole line, if it is a guess where the value ends and the next label starts. */
  readonly cutFrom?: string;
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
      const before =
        this.#text
          .slice(Math.max(0, index - LONGEST_VALUE), index)
          .split("\n")
          .at(-1) ?? "";
      const end = LABEL_END.exec(after);
      const ending = end?.[0] ?? "";
      const cell = cellBelow({ before, after, below }, this.#neighbours);
      const isSetOff = cell !== undefined || end?.groups?.separator !== undefined;
      const startsLine = /(?:^|[\n\t/(]|[.;] )[^\p{L}]*$/u.test(this.#text.slice(Math.max(0, index - 12), index));
      const rank = (isSetOff ? SET_OFF : 0) + (startsLine ? 1 : 0);
      const place =
        cell === undefined ? this.#placeAfter({ before, after, below }, ending, rank > 0) : { value: cell.trim() };
      if (uses.push({ ...place, caption: this.#text.slice(index, start) + ending, rank }) === limit) break;
    }
    return uses;
  }

  /** The value on the label's line or, if nothing follows the label, on the next. */
  #placeAfter({ after, below }: Surroundings, ending: string, mayBeBelow: boolean): Place {
    const beside = after.slice(ending.length).replace(FILLER, "");
    const isBelowAnotherField = /^[^:]{1,40}:(?!\d)|\S\t+\S/.test(below);
    const line = beside === "" && mayBeBelow && !isBelowAnotherField ? below.replace(FILLER, "") : beside;
    const [cell = ""] = line.split(CELL_END, 1);
    if (!/[:：]/.test(ending) && this.#neighbours.areLabels(cell)) return { value: "" };

    const next = this.#neighbours.nextLabelIn(cell);
    const upToNext = next ? cell.slice(0, next.index).replace(/(?<!\.)[.;,] +$| [-–—] +$/, "") : cell;
    const value = upToNext.replace(/(?:[_…]|\.\.)[ ._…]*$/, "").trim();
    return next?.isGuess ? { value, cutFrom: cell } : { value };
  }
}

/** `Full name`, `full_name` and `fullName` are spelled alike. */
function spelling(name: string): string {
  return fold(name.normalize("NFC")).replace(/[^\p{L}\p{N}]/gu, "");
}
