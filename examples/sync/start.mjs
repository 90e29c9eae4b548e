// Makes the database, starts the partner's API, and runs a millrace command against them: `serve` by default.
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { startPartner } from "./partner.mjs";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const data = process.env.EXAMPLE_DATA ?? here("data");
const database = path.join(data, "platform.db");

if (!existsSync(database)) {
  mkdirSync(data, { recursive: true });
  const db = new DatabaseSync(database);
  db.exec(readFileSync(here("schema.sql"), "utf8"));
  db.close();
}

const command = process.argv.length > 2 ? process.argv.slice(2) : ["serve"];
const flags = ["--config", here("millrace.config.mjs"), "--data-dir", path.join(data, "millrace")];
const env = { ...process.env, SYNC_TARGET: `sqlite:${database}`, PARTNER_URL: await startPartner() };
const millrace = spawn(process.execPath, [here("../../dist/cli/main.js"), ...command, ...flags], {
  env,
  stdio: "inherit",
});

// The terminal sends Ctrl-C to both processes, and the partner should outlive the last request.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => millrace.kill());
millrace.on("exit", (code) => process.exit(code ?? 1));
