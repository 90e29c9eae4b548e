import type { Command } from "commander";
import type { BackupSummary } from "../../app/backup/format.js";
import { formatSize } from "../../pipeline/size.js";
import type { Invocation } from "../invocation.js";
import { counted, localTime, shortPath } from "../terminal/text.js";

/** Adds `gc`, `backup` and `restore`. */
export function addStorage(program: Command, cli: Invocation): void {
  program
    .command("gc")
    .description("prune expired runs, and delete blobs that nothing refers to")
    .option("--grace <duration>", "keep orphan blobs younger than this (default: retention.orphanBlobs)")
    .action(({ grace }: { grace?: string }) =>
      cli.withApp(async (app) => {
        const collected = await app.gc({ grace: grace === "0" ? 0 : grace });
        cli.print(collected, `Removed ${contents(collected)}.`);
      }),
    );

  program
    .command("backup <folder>")
    .description("copy the ledger and blobs to a new folder, even while serving")
    .action((folder: string) =>
      cli.withApp(async (app) => {
        const backup = await app.backup(folder);
        cli.print(backup, `Backed up ${contents(backup)} to ${shortPath(backup.folder)}.`);
      }),
    );

  program
    .command("restore <folder>")
    .description("load a backup into an empty ledger")
    .action(async (folder: string) => {
      const { restoreWith } = await import("../../app/backup/restore.js");
      const backup = await restoreWith(folder, await cli.settings());
      cli.print(backup, `Restored ${contents(backup)}, as of ${localTime(backup.createdAt)}.`);
    });
}

function contents({ runs, blobs, bytes }: Pick<BackupSummary, "runs" | "blobs" | "bytes">): string {
  return `${counted(runs, "run")} and ${counted(blobs, "blob")} (${formatSize(bytes)})`;
}
