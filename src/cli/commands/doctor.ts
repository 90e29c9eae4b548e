import type { Command } from "commander";
import type { Check } from "../../app/app.js";
import { hasCode } from "../../pipeline/millrace-error.js";
import type { Invocation } from "../invocation.js";
import { manifest } from "../package.js";
import { columns } from "../terminal/table.js";
import { shortPath } from "../terminal/text.js";

/** Adds `doctor`. */
export function addDoctor(program: Command, cli: Invocation): void {
  program
    .command("doctor")
    .description("check the config and try each connection, changing nothing")
    .action(async () => {
      const checks = [checkNode(), ...(await checkSite(cli))];
      const ok = checks.every((check) => check.ok);
      cli.print({ ok, checks }, columns(checks.map((check) => [check.ok ? "ok" : "FAILED", check.name, check.detail])));
      if (!ok) cli.fail();
    });
}

function checkNode(): Check {
  const oldest = manifest.engines.node.replace(/^\D+/, "");
  const { node } = process.versions;
  const ok = node.localeCompare(oldest, "en", { numeric: true }) >= 0;
  return { name: "node", ok, detail: ok ? node : `${node} is too old. Install Node.js ${oldest} or later.` };
}

async function checkSite(cli: Invocation): Promise<Check[]> {
  try {
    const [{ file }, settings] = [await cli.config(), await cli.settings()];
    const { diagnose } = await import("../../app/checks.js");
    const pipelines = settings.pipelines.map(({ name }) => name).join(", ") || "none";
    const detail = `${file ? shortPath(file) : "the built-in one"}; pipelines: ${pipelines}`;
    return [{ name: "config", ok: true, detail }, ...(await diagnose(settings))];
  } catch (error) {
    if (!hasCode(error, "invalid-config")) throw error;
    return [{ name: "config", ok: false, detail: error.message }];
  }
}
