import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { tempFolder } from "../support/folders.js";

/** The checkout. */
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The built command line. */
export const MAIN = path.join(ROOT, "dist/cli/main.js");

/** The environment, without the Millrace settings of whoever runs the tests. */
export const CLEAN_ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^MILLRACE_/.test(name)));

/** A new folder that holds these files, with the means to use the command line in it. */
export function project(files = {}) {
  const folder = tempFolder();

  function write(name, content = "") {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }

  /** Starts a command. `stdout` and `stderr` grow as it writes. */
  function start(args, { env = {}, stdin = "", nodeArgs = [] } = {}) {
    const child = spawn(process.execPath, [...nodeArgs, MAIN, ...args], { cwd: folder, env: { ...CLEAN_ENV, ...env } });
    child.stdin.end(stdin);
    const ended = once(child, "close").then(([code]) => ({ code, stdout: command.stdout, stderr: command.stderr }));
    const command = { child, stdout: "", stderr: "", ended };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        command[stream] += text;
      });
    }
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await ended;
    });
    return command;
  }

  const run = (args, options) => start(args, options).ended;

  /** The lines of JSON that a command prints. It must exit with `code`. */
  async function json(args, { code = 0, ...options } = {}) {
    const result = await run([...args, "--json"], options);
    expect(result.code, result.stderr).toBe(code);
    return jsonLines(result.stdout);
  }

  /** Starts `serve` or `worker` on a free port, and waits until it is up. */
  async function listen(args, options) {
    const command = start([...args, "--port", "0"], options);
    await expect.poll(() => command.stdout || command.stderr).toMatch(/http:\/\/[\d.:]+/);
    return Object.assign(command, { url: /http:\/\/[\d.:]+/.exec(command.stdout)[0] });
  }

  for (const [name, content] of Object.entries(files)) write(name, content);
  return { folder, write, start, run, json, listen };
}

/** The values in some lines of JSON. */
export function jsonLines(text) {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
