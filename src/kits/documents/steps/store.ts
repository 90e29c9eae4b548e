import { Rejection } from "../../../index.js";
import type { FieldValue } from "../fields/rules.js";
import type { Settings } from "../options.js";
import { quickPool } from "../pool/pools.js";
import type { FormEntry } from "../read/source.js";
import type { DocumentResult } from "../result.js";
import { passagesOf } from "../search/passages.js";
import { canReread, save } from "../store/save.js";
import { contentOf, formValues, joinPages } from "./content.js";
import { type Context, fileOf, metadataOf, REREAD_KEY } from "./context.js";
import type { Extracted } from "./extract.js";
import type { Validated } from "./validate.js";

/** A little under the engine's 16 MiB for what a step returns. */
const RESULT_BYTES = 15 * 1024 * 1024;

/** What the user's rules found. */
export interface Findings {
  readonly fields: Record<string, FieldValue>;
  readonly warnings: readonly string[];
}

/** Applies the field rules, and writes the record in the transaction that commits the step. */
export async function store(context: Context<Validated & Extracted>, settings: Settings): Promise<DocumentResult> {
  const { runId, pipeline, input } = context;
  const { mediaType, pageCount } = context.data.document;
  const { name: filename, hash, size } = fileOf(context);
  const id = typeof input[REREAD_KEY] === "string" ? input[REREAD_KEY] : runId;
  const metadata = metadataOf(context);

  const content = await contentOf(context);
  const text = joinPages(content.pages);
  const pages = content.pages.map(({ number, source, confidence }) => ({ number, source, confidence }));
  const findings = await applyRules(text, content.form, settings, context.signal);
  const passages = await passagesOf(filename, content.pages);

  const reading = { pages, form: content.form, warnings: content.warnings };
  const document = { id, pipeline, filename, mediaType, hash, size, pageCount, metadata, reading, findings, passages };
  context.onCommit(async (tx) => {
    if (id !== runId && !(await canReread(tx, document))) {
      throw new Rejection("not-found", "The document that this run was to read again is not in the store.");
    }
    await save(tx, document, runId);
  });

  const form = formValues(content.form);
  const warnings = [...content.warnings, ...findings.warnings];
  return fitted({ id, filename, mediaType, pageCount, text, pages, form, fields: findings.fields, metadata, warnings });
}

/** Finds the user's fields, away from the main process: their patterns may be slow. */
export async function applyRules(
  text: string,
  form: readonly FormEntry[],
  { rules, conventions }: Settings,
  signal: AbortSignal,
): Promise<Findings> {
  if (Object.keys(rules).length === 0) return { fields: {}, warnings: [] };
  return quickPool.run("findFields", { text, form, rules, conventions }, signal);
}

/** Cuts the text of a result that the engine would refuse. The record keeps all of it. */
function fitted(result: DocumentResult): DocumentResult {
  const excess = Buffer.byteLength(JSON.stringify(result)) - RESULT_BYTES;
  if (excess <= 0) return result;
  const text = result.text.slice(0, Math.max(0, result.text.lastIndexOf(" ", result.text.length - excess)));
  const warning = "The text is too long for a run's result, and is cut short here. The stored document has all of it.";
  return { ...result, text, warnings: [...result.warnings, warning] };
}
