import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { serverFolder } from "../support/servers/server.mjs";

const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const CONFIG = fileURLToPath(new URL("millrace.config.mjs", import.meta.url));

/** Starts `millrace` with the site's three URLs, and with a data folder and a temporary folder of its own. */
export async function startNode({ databaseUrl, redisUrl = "", blobsUrl = "" }, ...args) {
  const folder = serverFolder("node");
  const urls = { MILLRACE_DATABASE_URL: databaseUrl, MILLRACE_REDIS_URL: redisUrl, MILLRACE_BLOBS_URL: blobsUrl };
  const child = spawn(
    process.execPath,
    [CLI, ...args, "--config", CONFIG, "--data-dir", "data", "--port=0", "--json"],
    {
      cwd: folder,
      env: { ...process.env, ...urls, TMPDIR: folder },
    },
  );
  const exited = once(child, "exit");
  const node = {
    child,
    folder,
    log: "",
    exited,
    async kill() {
      child.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  child.stderr.on("data", (chunk) => (node.log += chunk));
  for await (const line of createInterface(child.stdout)) return Object.assign(node, JSON.parse(line));
  await node.kill();
  throw new Error(`millrace ${args.join(" ")} ended:\n${node.log}`);
}

/** Follows a status URL to the run's end. Returns the result, or the problem. It asks again through an outage. */
export async function outcomeAt(statusUrl) {
  for (;;) {
    const reply = await fetch(statusUrl, { headers: { prefer: "wait=5" } });
    const body = await reply.json();
    if (reply.status === 503) await new Promise((resolve) => setTimeout(resolve, 200));
    else if (reply.redirected || !reply.ok) return body;
  }
}
