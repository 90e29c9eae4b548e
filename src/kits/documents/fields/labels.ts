import type { FormEntry } from "../read/source.js";
import { fold, wordsOf } from "../text/fold.js";

const LONGEST_VALUE = 1000;

/** The rank of a label that a colon or the edge of a cell follows. One that starts its line ranks one higher. */
const SET_OFF = 2;

/** Between a label and its colon there may be a translation or a unit: `Họ tên / Full name:`, `Amount (USD):`. */
const LABEL_END = /^ *(?:\([^)\n]{0,60}\) *|\/[^:\t\n\d]{0,60}(?=[:\t]|\n|$))?(?<separator> *[:：=#\t])?/;

/** Colons, dashes and dot leaders before a value. A dash that touches a digit is a minus sign. */
const FILLER = /^(?:[ \t:：_…]|\.(?!\d)|(?<=\.)\.|[-–—](?=[ -]))*/;

/** A value ends with its line or table cell, or at a sentence that starts another label. */
const VALUE_END = /[\t\n]| \| |(?<=\S{2}[\p{Ll}\d])[.;,] +(?=\p{Lu}[\p{L} ]{0,30}:)/u;

/** Finds the values that labels introduce in one document. */
export class LabelledText {
  readonly #text: string;
  readonly #folded: string;
  readonly #form: readonly FormEntry[];

  constructor(text: string, form: readonly FormEntry[]) {
    this.#text = text;
    this.#folded = fold(text);
    this.#form = form;
  }

  /**
   * What follows each use of the labels, the likeliest first: form fields, then labels set off by a colon or a table
   * cell, and only if there is none, the same words in running text. `limit` bounds the uses tried of each label.
   */
  valuesOf(labels: readonly string[], limit = 200): string[] {
    const inForm = labels.flatMap((label) => this.#inForm(label));
    if (inForm.length > 0) return inForm.filter(Boolean);
    const uses = labels.flatMap((label) => this.#inText(label, limit));
    const best = Math.max(...uses.map(({ rank }) => rank));
    return uses
      .filter(({ rank, value }) => value !== "" && (rank >= SET_OFF || best < SET_OFF))
      .sort((a, b) => b.rank - a.rank)
      .map(({ value }) => value);
  }

  #inForm(label: string): string[] {
    const wanted = spelling(label);
    const isNamed = ({ name, captions }: FormEntry) =>
      [name, ...captions, ...captions.flatMap((caption) => caption.split(/[/()]/))].map(spelling).includes(wanted);
    return this.#form.filter(isNamed).map(({ value }) => value);
  }

  #inText(label: string, limit: number): { value: string; rank: number }[] {
    const words = wordsOf(label.normalize("NFC")).map(({ text }) => text);
    const pattern = new RegExp(
      String.raw`(?<![\p{L}\p{N}])${words.join(String.raw`[^\p{L}\p{N}]{0,4}`)}(?!\p{L})`,
      "gu",
    );
    const uses: { value: string; rank: number }[] = [];
    for (const { 0: written, index } of this.#folded.matchAll(pattern)) {
      const start = index + written.length;
      const rest = this.#text.slice(start, start + LONGEST_VALUE).replace(/^[.)](?=[ :\t])/, "");
      const end = LABEL_END.exec(rest);
      const isSetOff = end?.groups?.separator !== undefined;
      const startsLine = /(?:^|[\n\t/(]|[.;] )[^\p{L}]*$/u.test(this.#text.slice(Math.max(0, index - 12), index));
      const rank = (isSetOff ? SET_OFF : 0) + (startsLine ? 1 : 0);
      const value = valueIn(rest.slice(end?.[0].length), rank > 0);
      if (uses.push({ value, rank }) === limit) break;
    }
    return uses;
  }
}

function valueIn(rest: string, mayBeBelow: boolean): string {
  const [line = "", below = ""] = rest.split(/\n+/, 2).map((part) => part.replace(FILLER, ""));
  const isBelowALabel = /^[^:]{1,40}:(?!\d)/.test(below);
  const value = line === "" && mayBeBelow && !isBelowALabel ? below : line;
  return (value.split(VALUE_END, 1)[0] ?? "").replace(/(?:[_…]|\.\.)[ ._…]*$/, "").trim();
}

/** `Full name`, `full_name` and `fullName` are spelled alike. */
function spelling(name: string): string {
  return fold(name.normalize("NFC")).replace(/[^\p{L}\p{N}]/gu, "");
}
