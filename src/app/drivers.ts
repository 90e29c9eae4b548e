import path from "node:path";
import { folderBlobs } from "../blobs/folder-blobs.js";
import type { Blobs } from "../engine/contracts/blobs.js";
import type { Pipes } from "../engine/contracts/pipes.js";
import type { Driver } from "../ledger/sql/driver.js";
import { openSqlite } from "../ledger/sqlite/driver.js";
import { ledgerPipes } from "../pipes/ledger-pipes.js";
import type { Settings } from "./settings.js";

/** The embedded ledger's file. */
export function ledgerFile(settings: Settings): string {
  return path.join(settings.dataDir, "ledger.db");
}

/** Connects to the database that the settings name. */
export function openDriver(settings: Settings, options: { readOnly?: boolean } = {}): Promise<Driver> {
  return openSqlite(ledgerFile(settings), settings.clock, options);
}

/** The blob store that the settings name. */
export async function openBlobs(settings: Settings): Promise<Blobs> {
  return settings.blobs ?? folderBlobs(path.join(settings.dataDir, "blobs"));
}

/** The pipes that the settings name. */
export async function openPipes(settings: Settings): Promise<Pipes> {
  return settings.pipes ?? ledgerPipes();
}
