import type { Segment } from "../recording/index.js";
import { wordsOf } from "../text/words.js";
import { linesOf, packed, partsOf, scriptOf } from "./parts.js";
import { mergeQuestion, type Notes, notesText, summaryQuestion } from "./questions.js";
import { answerTo, inHalvesIfOverlong, type Reader } from "./reader.js";

/** Summarizes a transcript of any length: each part, and then those notes, until one set is left. */
export async function summarize(segments: readonly Segment[], reader: Reader): Promise<Notes> {
  const { model, language } = reader;
  const parts = partsOf(linesOf(segments), model.roomBytes);
  let notes: Notes[] = [];
  for (const [index, part] of parts.entries()) {
    reader.progress(index, parts.length);
    const found = await inHalvesIfOverlong(part, async (lines) => [
      await answerTo(reader, summaryQuestion(scriptOf(lines), language, model.replyTokens)),
    ]);
    notes.push(...found);
  }
  while (notes.length > 1) notes = await mergeNeighbours(notes, reader);
  const { summary = "", decisions = [] } = notes[0] ?? {};
  const distinct = new Map(decisions.map((decision) => [wordsOf(decision).join(" "), decision]));
  distinct.delete("");
  return { summary, decisions: [...distinct.values()] };
}

/** Groups have two members or more, so each round leaves fewer notes. */
async function mergeNeighbours(notes: readonly Notes[], reader: Reader): Promise<Notes[]> {
  const { model, language } = reader;
  const merge = async (group: Notes[]) =>
    group.length === 1 ? group : [await answerTo(reader, mergeQuestion(group, language, model.replyTokens))];
  const merged: Notes[] = [];
  for (const group of packed(notes, (each) => Buffer.byteLength(notesText(each)), model.roomBytes, 2)) {
    merged.push(...(await inHalvesIfOverlong(group, merge, 2)));
  }
  return merged;
}
