import { pino, destination as toFile } from "pino";
import type { Logger } from "../pipeline/context.js";
import type { LogLevel } from "./config.js";

/** The built-in logger. It writes JSON lines to standard error or, on a terminal, lines for people. */
export function createLogger(level: LogLevel): Logger {
  const options = {
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  const forPeople = { write: (line: string) => process.stderr.write(readable(line)) };
  return pino(options, process.stderr.isTTY ? forPeople : toFile({ fd: 2, sync: true }));
}

function readable(line: string): string {
  const { time, level, msg = "", err, ...fields } = JSON.parse(line);
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  const head = `${new Date(time).toTimeString().slice(0, 8)} ${level.padEnd(5)} ${msg}${details.join("")}`;
  const stack = err?.stack ? String(err.stack).split("\n") : [];
  // A file name or an error may hold escape codes, which the terminal would obey.
  return `${[head, ...stack].map((text) => text.replace(/\p{Cc}/gu, " ")).join("\n")}\n`;
}
