import type { Ledger, News } from "../engine/contracts/ledger.js";
import { inspectionLedger } from "./inspection/index.js";
import { LEDGER_VERSION, ledgerVersion, migrateLedger } from "./migrations/migrate.js";
import { alertLedger } from "./operations/alerts.js";
import { archiveLedger } from "./operations/archive.js";
import { attemptLedger } from "./operations/attempts.js";
import { batchLedger } from "./operations/batches.js";
import { blobLedger } from "./operations/blobs.js";
import { controlLedger } from "./operations/control.js";
import { installationLedger } from "./operations/installation.js";
import { keyLedger } from "./operations/keys.js";
import { kitLedger } from "./operations/kits.js";
import { logLedger } from "./operations/logs.js";
import { outboxLedger } from "./operations/outbox.js";
import { runLedger } from "./operations/runs.js";
import { scheduleLedger } from "./operations/schedules.js";
import { renew, settle } from "./operations/settle.js";
import { stallLedger } from "./operations/stalls.js";
import { submit } from "./operations/submit.js";
import { tallyLedger } from "./operations/tallies.js";
import { upkeepLedger } from "./operations/upkeep.js";
import { workerLedger } from "./operations/workers.js";
import type { Driver } from "./sql/driver.js";
import { GroupCommit } from "./sql/group-commit.js";

const FOREIGN: News = {
  hasReady: false,
  timerInMs: undefined,
  admitted: [],
  endings: [],
  alerts: [],
  backlog: new Map(),
  erasedSecrets: false,
  isForeign: true,
};

/** Opens the ledger in a database, migrating it if need be. The ledger owns the driver from then on. */
export async function openLedger(driver: Driver): Promise<Ledger> {
  try {
    const isBehind = (await ledgerVersion(driver, driver.reader)) < LEDGER_VERSION;
    if (isBehind) await driver.transaction((writer) => migrateLedger(driver, writer));
  } catch (error) {
    await driver.close();
    throw error;
  }

  const listeners = new Set<(news: News) => void>();
  const publish = (news: News) => {
    for (const listener of listeners) listener(news);
  };
  const commits = new GroupCommit(driver, publish);
  return {
    submit: (submission) => commits.add(submit, submission),
    claim: (claimer) => commits.claim(claimer),
    standBy: (claimer) => commits.standBy(claimer),
    settle: (settlement) => commits.add(settle, settlement),
    renew: (renewals, leaseMs) => commits.add(renew, { renewals, leaseMs }),
    watch(listener) {
      listeners.add(listener);
      if (listeners.size === 1) driver.onForeignWrite(() => publish(FOREIGN));
      return () => {
        if (listeners.delete(listener) && listeners.size === 0) driver.onForeignWrite(undefined);
      };
    },
    follow: (sequel) => commits.follow(sequel),
    attempts: attemptLedger(driver.reader, commits),
    outbox: outboxLedger(driver, commits),
    installation: installationLedger(driver.reader, commits),
    runs: runLedger(driver),
    control: controlLedger(commits),
    schedules: scheduleLedger(driver, commits),
    batches: batchLedger(driver, commits),
    alerts: alertLedger(driver, commits),
    stalls: stallLedger(driver),
    upkeep: upkeepLedger(driver, commits),
    workers: workerLedger(driver, commits),
    blobs: blobLedger(driver, commits),
    keys: keyLedger(driver.reader, commits),
    kits: kitLedger(driver, commits),
    archive: archiveLedger(driver),
    tallies: tallyLedger(driver),
    inspection: inspectionLedger(driver),
    logs: logLedger(driver.reader, commits),
    check: () => checkLedger(driver),
    close: () => commits.close().then(() => driver.close()),
    abort: () => driver.close(),
  };
}

/** Says what the database is and how its version stands, without changing it. */
export async function checkLedger(driver: Driver): Promise<string> {
  const version = await ledgerVersion(driver, driver.reader);
  const pending = version < LEDGER_VERSION ? `; the next start migrates it from version ${version}` : "";
  return `${await driver.describe()}${pending}`;
}
