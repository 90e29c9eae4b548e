import { type Command, Option } from "commander";
import { STATS_WINDOWS, type StatsWindow } from "../../engine/monitor/stats.js";
import { nameList, type PageFlags, withPaging } from "../arguments.js";
import { requireKnown } from "../failure.js";
import type { Invocation } from "../invocation.js";
import { printLocks } from "../terminal/inspection-text.js";

/** Adds `stats` and `locks`. */
export function addStats(program: Command, cli: Invocation): void {
  program
    .command("stats")
    .description("show each step's counts and times, the bottlenecks, and the workers that are up")
    .option("--pipeline <names>", "only these pipelines", nameList)
    .addOption(new Option("--window <window>", "what rates and times cover (default: minute)").choices(STATS_WINDOWS))
    .action((flags: { pipeline?: string[]; window?: StatsWindow }) =>
      cli.withApp(async (app) => {
        const stats = await app.stats(flags);
        const known = [...app.pipelines, ...stats.pipelines].map(({ name }) => name);
        for (const name of flags.pipeline ?? []) requireKnown("pipeline", name, known);
        const { describeStats } = await import("../terminal/stats-text.js");
        cli.print(stats, () => describeStats(stats));
      }),
    );

  withPaging(program.command("locks").description("list the held locks, with their holders and lines"))
    .option("--pipeline <names>", "only those that runs of these pipelines hold or wait for", nameList)
    .action((flags: PageFlags & { pipeline?: string[] }) =>
      cli.withApp(async (app) => printLocks(cli, await app.locks(flags))),
    );
}
