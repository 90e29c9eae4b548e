import { BOUNDS, type Condition, invalid } from "./filter.js";

/** One test of a named value, as a query string or a flag gives it. Without a bound it asks for equality. */
export interface Test {
  readonly name: string;
  readonly bound: string | undefined;
  readonly value: string;
}

/** Reads `amount>=500` or `loan=L-17`. */
export function testFromFlag(flag: string): Test {
  const [, name, operator, value] = /^([^<>=]+)(<=|>=|<|>|=)(.*)$/s.exec(flag) ?? [];
  if (name === undefined || value === undefined) throw invalid(`"${flag}" should be like loan=L-17 or "amount>=500".`);
  const bound = Object.entries(BOUNDS).find(([, sign]) => sign === operator)?.[0];
  return { name: name.trim(), bound, value: value.trim() };
}

/** Reads the parameter `amount.gte=500` or `loan=L-17`. */
export function testFromParameter(key: string, value: string): Test {
  const [, name = key, bound] = /^(.+)\.(gte?|lte?)$/s.exec(key) ?? [];
  return { name, bound, value };
}

/** Gathers tests by name, so that two bounds make one range. */
export function conditionsFrom(tests: readonly Test[]): Record<string, Condition> {
  const conditions = new Map<string, Condition>();
  for (const { name, bound, value } of tests) {
    const earlier = conditions.get(name);
    if (earlier !== undefined && (bound === undefined || typeof earlier !== "object")) {
      throw invalid(`${name} is tested twice. Give one value, or a lower and an upper bound.`);
    }
    conditions.set(name, bound === undefined ? value : { ...(earlier as object | undefined), [bound]: value });
  }
  return Object.fromEntries(conditions);
}
