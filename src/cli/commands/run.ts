import type { Command } from "commander";
import { wholeNumber } from "../arguments.js";
import { wrongUse } from "../failure.js";
import { type Invocation, requirePipeline } from "../invocation.js";
import { readJsonArgument } from "../json-argument.js";
import { findFiles } from "../work/files.js";
import { withWorkingApp } from "../work/resume.js";
import { submitFiles } from "../work/submit-files.js";

interface RunFlags {
  input?: string;
  priority?: number;
  lock?: string;
}

/** Adds `run`. */
export function addRun(program: Command, cli: Invocation): void {
  program
    .command("run")
    .description("submit runs, work on just those, and wait")
    .argument("<pipeline>", "the pipeline's name")
    .argument("[paths...]", "files or folders: one run for each file")
    .option("--input <json>", "each run's input: JSON, @file, or - for standard input")
    .option("--priority <n>", "higher goes first (default: 0)", wholeNumber)
    .option("--lock <name>", "runs that share a lock go one at a time")
    .action((pipeline: string, paths: string[], flags: RunFlags) => run(cli, pipeline, paths, flags));
}

async function run(cli: Invocation, pipeline: string, paths: string[], flags: RunFlags): Promise<void> {
  const settings = await cli.settings();
  requirePipeline(settings, pipeline);
  const input = flags.input === undefined ? {} : await readJsonArgument(flags.input, "--input");
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw wrongUse(`--input must be a JSON object, like '{"loan": 42}'.`);
  }
  const { files, problems } = await findFiles(paths, settings.dataDir);
  if (paths.length > 0 && files.length === 0) {
    throw wrongUse(problems.join("\n") || `There are no files in ${paths.join(", ")}.`);
  }

  const { workOn } = await import("../work/work-on.js");
  const options = { input, priority: flags.priority, lock: flags.lock };
  await withWorkingApp(cli, (app) =>
    workOn(cli, app, files.length + problems.length || 1, async (foreground) => {
      for (const problem of problems) foreground.refuse(problem);
      if (files.length > 0) await submitFiles(app, foreground, files, { pipeline, ...options });
      else foreground.add((await app.submit(pipeline, options)).id);
    }),
  );
}
