import { Catalogue } from "../engine/client/catalogue.js";
import { createClient } from "../engine/client/create-client.js";
import { duration } from "../engine/client/submit.js";
import { Waiters } from "../engine/client/waiters.js";
import type { Blobs } from "../engine/contracts/blobs.js";
import type { Ledger } from "../engine/contracts/ledger.js";
import type { Pipes } from "../engine/contracts/pipes.js";
import type { Engine } from "../engine/engine.js";
import { createMonitor } from "../engine/monitor/create-monitor.js";
import { Meter } from "../engine/monitor/meter.js";
import { collect } from "../engine/upkeep/collection.js";
import { Vault } from "../engine/values/vault.js";
import { RunCache } from "../engine/worker/run-cache.js";
import { openLedger } from "../ledger/sql-ledger.js";
import { logAlerts, logFailures } from "../notify/alerts/log.js";
import type { App } from "./app.js";
import { backUp } from "./backup/back-up.js";
import { runCheck } from "./checks.js";
import type { Config } from "./config.js";
import { openBlobs, openDriver, openPipes } from "./drivers.js";
import { apiKeys } from "./keys.js";
import { Lifecycle } from "./lifecycle.js";
import { createLogger } from "./logger.js";
import { services } from "./services.js";
import { resolveSettings, type Settings } from "./settings.js";
import { checkedBeforeWrites, requireSharedBlobs } from "./shared-blobs.js";

const READINESS_PATIENCE_MS = 2000;

/** The three seams, connected. */
export interface Seams {
  ledger: Ledger;
  pipes: Pipes;
  blobs: Blobs;
}

/** Opens an app: checks the config, connects, and runs any migrations. It does no work until `start`. */
export async function open(config: Config): Promise<App> {
  return openWith(resolveSettings(config));
}

/** Like `open`, for settings that have been resolved. */
export async function openWith(settings: Settings): Promise<App> {
  return assemble(settings, await connect(settings));
}

/** Connects the seams that the settings name, and runs any migrations. */
export async function connect(settings: Settings): Promise<Seams> {
  const [pipes, blobs] = [await openPipes(settings), await openBlobs(settings)];
  const ledger = await openLedger(await openDriver(settings));
  try {
    for (const kit of settings.kits) await ledger.kits.migrate(kit);
  } catch (error) {
    await ledger.close();
    throw error;
  }
  return { ledger, pipes, blobs };
}

/** An app on these seams. It closes them when it stops. */
export function assemble(settings: Settings, { ledger, pipes, blobs }: Seams): App {
  const { clock, limits, leaseMs, pipelines, kits, channels, publicUrl } = settings;
  const log = typeof settings.log === "string" ? createLogger(settings.log) : settings.log;
  const isCluster = settings.database !== undefined;
  const vault = new Vault(isCluster ? checkedBeforeWrites(ledger, blobs) : blobs, ledger.blobs, limits);
  const cache = new RunCache(ledger.attempts);
  const meter = new Meter({ ledger, clock, log });
  const engine: Engine = { ledger, vault, cache, meter, clock, log, limits, leaseMs, channels, client: () => app };
  const catalogue = new Catalogue(pipelines, settings.retentionMs);
  const waiters = new Waiters(ledger);
  const wired = services(engine, catalogue, settings);
  const lifecycle = new Lifecycle(engine, settings, catalogue, pipes, wired);
  const unwatch = ledger.watch((news) => {
    if (settings.logsFailedRuns) logFailures(log, news);
    logAlerts(log, news);
  });
  pipes.attach(engine);

  async function close(): Promise<void> {
    waiters.close();
    vault.close();
    await Promise.all([
      pipes.close(),
      meter
        .close()
        .then(() => ledger.close())
        .finally(unwatch),
      blobs.close?.(),
    ]);
  }

  const app: App = {
    ...createClient(engine, catalogue, waiters),
    ...wired.client,
    pipelines,
    publicUrl,
    ...createMonitor(engine, pipelines),
    kits,
    settings,
    keys: apiKeys(ledger.keys, settings),
    async start(options = {}) {
      if (isCluster) await requireSharedBlobs(ledger, blobs);
      await lifecycle.start(app, options);
    },
    stop: async ({ timeout = settings.shutdownMs } = {}) => lifecycle.stop(duration(timeout, "timeout"), close),
    readiness: () =>
      Promise.all(
        Object.entries({ ledger, pipes, blobs }).map(([name, seam]) =>
          runCheck(name, READINESS_PATIENCE_MS, () => seam.check()),
        ),
      ),
    gc: async ({ grace = settings.orphanGraceMs } = {}) => collect(engine, duration(grace, "grace")),
    backup: (folder) => backUp(ledger, blobs, folder),
  };
  return app;
}
