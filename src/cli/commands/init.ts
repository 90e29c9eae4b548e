import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Command } from "commander";
import { configFileIn } from "../config/find.js";
import { KIT_STARTERS, PLAIN_STARTER, type Starter } from "../config/starters.js";
import { requireKnown, wrongUse } from "../failure.js";
import type { Invocation } from "../invocation.js";
import { shortPath } from "../terminal/text.js";

/** Adds `init`. */
export function addInit(program: Command, cli: Invocation): void {
  const kits = [...KIT_STARTERS.keys()];
  program
    .command("init")
    .description("write a config to start from")
    .option("--kit <name>", `a complete config for a kit: ${kits.join(", ")}`)
    .action(async ({ kit }: { kit?: string }) => {
      requireKnown("kit", kit, kits);
      const starter = KIT_STARTERS.get(kit ?? "") ?? PLAIN_STARTER;
      const file = path.resolve(cli.flags.config ?? configFileIn(".") ?? "millrace.config.ts");
      await write(file, starter);
      cli.print({ file }, `Wrote ${shortPath(file)}. Try it:\n\n  npx millrace ${starter.firstCommand}`);
    });
}

async function write(file: string, { source }: Starter): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, source, { flag: "wx" }).catch((error) => {
    throw error.code === "EEXIST"
      ? wrongUse(`${shortPath(file)} already exists. Move it away to start afresh.`)
      : error;
  });
}
