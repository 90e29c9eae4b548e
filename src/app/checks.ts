import { existsSync } from "node:fs";
import { systemClock, within } from "../engine/clock.js";
import { checkLedger } from "../ledger/sql-ledger.js";
import type { Awaitable } from "../pipeline/types.js";
import type { Check } from "./app.js";
import { ledgerFile, openBlobs, openDriver, openPipes } from "./drivers.js";
import type { Settings } from "./settings.js";

const DOCTOR_PATIENCE_MS = 10_000;

/** Runs one check, and turns its failure or its silence into a finding. */
export async function runCheck(name: string, patienceMs: number, check: () => Awaitable<string>): Promise<Check> {
  const checking = (async () => check())();
  if (!(await within(systemClock, patienceMs, checking))) {
    return { name, ok: false, detail: `No answer within ${patienceMs / 1000} s.` };
  }
  return checking.then(
    (detail) => ({ name, ok: true, detail }),
    (error) => ({ name, ok: false, detail: String(error?.message ?? error) }),
  );
}

/** Tries each connection and trigger that the settings name, and changes nothing. */
export function diagnose(settings: Settings): Promise<Check[]> {
  const check = (name: string, probe: () => Awaitable<string>) => runCheck(name, DOCTOR_PATIENCE_MS, probe);
  return Promise.all([
    check("ledger", () => diagnoseLedger(settings)),
    check("pipes", async () => checkAndClose(await openPipes(settings))),
    check("blobs", async () => checkAndClose(await openBlobs(settings))),
    ...settings.triggers.map((trigger) => check(trigger.name, () => trigger.check?.(settings) ?? "configured")),
    ...settings.kits.flatMap((kit) => Object.entries(kit.checks).map(([name, probe]) => check(name, probe))),
  ]);
}

async function diagnoseLedger(settings: Settings): Promise<string> {
  if (!existsSync(ledgerFile(settings))) return `SQLite, to be made at ${ledgerFile(settings)} on first use`;
  const driver = await openDriver(settings, { readOnly: true });
  return checkLedger(driver).finally(() => driver.close());
}

function checkAndClose(part: { check(): Promise<string>; close?(): Promise<void> }): Promise<string> {
  return part.check().finally(() => part.close?.());
}
