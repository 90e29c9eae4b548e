import { type Client, MillraceError, type PipelineDefinition } from "../../../index.js";
import type { Settings } from "../options.js";
import { REREAD_KEY } from "../steps/context.js";
import { applyRules } from "../steps/store.js";
import { textOf, toSummary } from "./records.js";
import type { DocumentRow, Reading } from "./rows.js";
import { canReread, linkRun, saveFindings } from "./save.js";

const RULES_TIMEOUT_MS = 600_000;

/** A `store` step stays the same object in every pipeline that it is appended to. */
const settingsByStep = new WeakMap<object, Settings>();

/** Notes the settings of a `store` step, so that its rules can be applied outside any run. */
export function rememberSettings({ steps }: PipelineDefinition, settings: Settings): void {
  for (const step of steps) settingsByStep.set(step, settings);
}

/** Applies today's rules to a record's stored text. */
export async function reapplyRules(app: Client, row: DocumentRow): Promise<void> {
  const { form }: Reading = JSON.parse(row.reading);
  const text = await textOf(app.store, row.id);
  const findings = await applyRules(text, form, settingsOf(app, row), AbortSignal.timeout(RULES_TIMEOUT_MS));
  await app.store.transaction((tx) => saveFindings(tx, row.id, findings));
}

/** Submits a record's original again, in a new run that updates the record. Returns the run's id. */
export async function reread(app: Client, row: DocumentRow): Promise<string> {
  const { id, pipeline, filename: name, mediaType, hash, size, metadata } = toSummary(row);
  const run = await app.submit(pipeline, {
    file: { name, mediaType, hash, size },
    input: { ...metadata, [REREAD_KEY]: id },
  });
  await app.store.transaction(async (tx) => {
    const isStillStored = await canReread(tx, row);
    await (isStillStored ? linkRun(tx, id, run.id) : tx.eraseRuns([run.id]));
  });
  return run.id;
}

/** Today's settings of a record's pipeline. */
export function settingsOf(app: Client, { pipeline }: DocumentRow): Settings {
  const steps = app.pipelines.find(({ name }) => name === pipeline)?.steps ?? [];
  const [settings] = steps.flatMap((step) => settingsByStep.get(step) ?? []);
  if (settings) return settings;
  throw new MillraceError("conflict", `The config has no documents pipeline "${pipeline}", whose rules this needs.`);
}
