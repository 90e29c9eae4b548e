import { createHash } from "node:crypto";
import type { Once } from "../../../index.js";
import type { Model, Question } from "../model/model.js";
import { Overlong } from "../model/server.js";
import { halves } from "./parts.js";

/** What reading a transcript takes. */
export interface Reader {
  model: Model;
  /** The language to write in, as a code. Null for the transcript's own. */
  language: string | null;
  /** Remembers each answer, so that a later attempt does not ask again. */
  once: Once;
  progress(done: number, total: number): void;
}

/** The model's answer, which is a checkpoint. */
export function answerTo<Value>({ model, once }: Reader, question: Question<Value>): Promise<Value> {
  const digest = createHash("sha256").update(question.user).digest("hex");
  return once(`${question.name} ${digest}`, () => model.ask(question));
}

/** Does `work` on the items or, where they prove too long for the model, on each half, down to `least` items. */
export async function inHalvesIfOverlong<Item, Value>(
  items: Item[],
  work: (items: Item[]) => Promise<Value[]>,
  least = 1,
): Promise<Value[]> {
  try {
    return await work(items);
  } catch (error) {
    if (!(error instanceof Overlong) || items.length <= least) throw error;
    const [first, second] = halves(items);
    return [...(await inHalvesIfOverlong(first, work, least)), ...(await inHalvesIfOverlong(second, work, least))];
  }
}
