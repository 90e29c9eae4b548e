import type { Conventions, Parsed } from "./rules.js";

/** Digits with their marks. A space belongs to the number only between groups of three. */
const DIGITS = /\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,'’]\d+)*|(?<=^|[\s$€£(-])\.\d+/u;

const CURRENCY = String.raw`(?:\p{Sc}|[A-Z]{3} ?)?`;
const MINUS_BEFORE = new RegExp(String.raw`(?:^|[\s(:\p{Sc}])[-−]${CURRENCY}$`, "u");
const BRACKET_BEFORE = new RegExp(String.raw`^\s*${CURRENCY}\(${CURRENCY}$`, "u");

/** The dong has no decimals, which settles `500.000 đồng`. */
const DONG_AFTER = /^\s*(?:đồng|dong|vn[dđ]|[đ₫])(?!\p{L})/iu;
const DONG_BEFORE = /(?:vn[dđ]|₫)\s*$/iu;
const DONG_IN_CAPTION = /\((?:đồng|dong|vn[dđ]|[đ₫])\)/iu;

/** A printed form has its unit after the blank: `....850.... triệu đồng`. */
const DOT_LEADERS = /^ ?(?:[_…]|\.\.)[ ._…]*/;

/** What shows that digits are only a part of what was written: a misread letter, a date, `5 trăm triệu`. */
const GOES_ON = [
  /^(?:[.,]?[OoIl]+[.,]?\d|[.,]?[Oo]{2,}(?!\p{L})|[.,] \d{3}[.,]\d| [.,]\d{3}|[/-]\d|[eE][+-]?\d)/u,
  /^\s*(?:trăm|chục|vạn|hundred)(?!\p{L})/iu,
];

/** After a sum of money `m` is a million. Elsewhere it may be a metre. */
const CURRENCY_BEFORE = /(?:\p{Sc}|\b[A-Z]{3}) ?$/u;
const MILLION_LETTER = /^[mM](?![\p{L}\p{N}])/u;

const SCALES: readonly (readonly [word: RegExp, exponent: number])[] = [
  [/^\s*(?:nghìn|ngàn) t[ỷỉ](?!\p{L})/iu, 12],
  [/^\s*(?:t[ỷỉy]|billion|bn)(?!\p{L}| lệ)/iu, 9],
  [/^\s*(?:triệu|trieu|trđ?|million|mn)(?!\p{L})/iu, 6],
  [/^(?:\s*(?:nghìn|nghin|ngàn|thousand)|k)(?!\p{L})/iu, 3],
];

/** Reads the first number in `text`, in the Vietnamese, English or continental style. `caption` is its label. */
export function parseNumber(text: string, { decimalMark }: Conventions = {}, caption = ""): Parsed<number> | undefined {
  const match = DIGITS.exec(text);
  if (!match) return undefined;
  const [written] = match;
  const before = text.slice(0, match.index);
  const after = text.slice(match.index + written.length).replace(DOT_LEADERS, " ");
  if (GOES_ON.some((pattern) => pattern.test(after))) {
    return { problem: `"${text.slice(match.index, match.index + 30).trim()}" is not a plain number` };
  }

  const readings = [".", ","].flatMap((mark) => {
    const digits = withDecimalMark(written, mark);
    return digits === undefined ? [] : [{ mark, digits }];
  });
  const isDong = DONG_AFTER.test(after) || DONG_BEFORE.test(before) || DONG_IN_CAPTION.test(caption);
  const scales = CURRENCY_BEFORE.test(before) ? [...SCALES, [MILLION_LETTER, 6] as const] : SCALES;
  const scale = scales.find(([word]) => word.test(after));
  const reading =
    new Set(readings.map(({ digits }) => digits)).size === 1
      ? readings[0]
      : readings.find(({ mark, digits }) => (isDong && !scale ? !digits.includes(".") : mark === decimalMark));

  if (readings.length === 0) return { problem: `"${written}" is not a valid number` };
  if (!reading) {
    const meanings = readings.map(({ digits }) => digits).join(" or ");
    return { problem: `"${written}" could be ${meanings}; set the option decimalMark to "." or ","` };
  }
  if (scale && /^\s*(?:\d|rưỡi)/u.test(after.replace(scale[0], ""))) {
    return { problem: `"${text.slice(match.index, match.index + 30).trim()}" is not a plain number` };
  }
  const size = Number(`${reading.digits}e${scale?.[1] ?? 0}`);
  if (size > Number.MAX_SAFE_INTEGER) return { problem: `"${written}" is too long for a number; use the type "text"` };
  const isNegative = MINUS_BEFORE.test(before) || (BRACKET_BEFORE.test(before) && after.startsWith(")"));
  return { value: isNegative && size > 0 ? -size : size };
}

/** The number as JavaScript writes it, if it is well formed when `mark` is its decimal mark. */
function withDecimalMark(written: string, mark: string): string | undefined {
  const [whole = "", fraction, ...more] = written.split(mark);
  const isGrouped = /^[1-9]\d{0,2}(\D)(?:\d{3}\1)*\d{3}$/.test(whole) || /^[1-9]\d?(?:,\d\d)+,\d{3}$/.test(whole);
  if (more.length > 0 || /\D/.test(fraction ?? "") || (/\D/.test(whole) && !isGrouped)) return undefined;
  return whole.replace(/\D/g, "") + (fraction === undefined ? "" : `.${fraction}`);
}
