import { createContext, Script } from "node:vm";
import type { FormEntry } from "../read/source.js";
import { parseDate } from "./date.js";
import { LabelledText, type Place } from "./labels.js";
import { parseNumber } from "./number.js";
import type { Conventions, FieldRule, FieldRules, FieldValue, Parsed } from "./rules.js";

const PATTERN_TIMEOUT_MS = 2000;

/** A document, and the rules to apply to it. */
export interface FieldSearch {
  readonly text: string;
  readonly form: readonly FormEntry[];
  readonly rules: FieldRules;
  readonly conventions: Conventions;
}

/** Applies the user's rules. A value that is there but cannot be read for certain is null, with a warning. */
export function findFields({ text, form, rules, conventions }: FieldSearch): {
  fields: Record<string, FieldValue>;
  warnings: string[];
} {
  const allLabels = Object.values(rules).flatMap(({ label }) => label ?? []);
  const labelled = new LabelledText(text, form, allLabels);
  const warnings: string[] = [];
  const entries = Object.entries(rules).map(([name, rule]): [string, FieldValue] => {
    const places = rule.label === undefined ? [{ value: text }, ...form] : labelled.valuesOf([rule.label].flat());
    const found = findField(places, {
      ...rule,
      dateOrder: rule.dateOrder ?? conventions.dateOrder,
      decimalMark: rule.decimalMark ?? conventions.decimalMark,
    });
    if (found && "problem" in found) warnings.push(`Field "${name}": ${found.problem}.`);
    else if (found?.doubt) warnings.push(`Field "${name}": ${found.doubt}.`);
    return [name, found && "value" in found ? found.value : null];
  });
  return { fields: Object.fromEntries(entries), warnings };
}

function findField(places: readonly Place[], rule: FieldRule): Parsed<string | number> | undefined {
  const candidates = rule.pattern ? matchesOf(rule.pattern, places) : places;
  if (!candidates) return { problem: `its pattern was stopped after ${PATTERN_TIMEOUT_MS / 1000} s; simplify it` };
  for (const candidate of candidates) {
    const parsed = parse(candidate, rule);
    if (parsed) return parsed;
  }
  const [first] = candidates;
  return first === undefined ? undefined : { problem: `there is no ${rule.type} in "${first.value.slice(0, 60)}"` };
}

function parse({ value, caption, doubt }: Place, rule: FieldRule): Parsed<string | number> | undefined {
  if (rule.type === "number") return parseNumber(value, rule, caption);
  if (rule.type === "date") return parseDate(value, rule, caption);
  return { value, doubt };
}

const guard = { context: createContext({}), script: new Script("work()") };

/** The pattern's first match in each place, or nothing if it runs away. Only a script's timeout can interrupt one. */
function matchesOf(pattern: RegExp | string, places: readonly Place[]): Place[] | undefined {
  const { source, flags } = new RegExp(pattern);
  const composed = new RegExp(source.normalize("NFC"), flags.replace(/[gy]/g, ""));
  guard.context.work = () =>
    places.flatMap((place) => {
      const match = composed.exec(place.value);
      const value = (match?.slice(1).find((group) => group !== undefined) ?? match?.[0])?.trim();
      return value ? [{ value, caption: place.caption }] : [];
    });
  try {
    return guard.script.runInContext(guard.context, { timeout: PATTERN_TIMEOUT_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    guard.context.work = undefined;
  }
}
