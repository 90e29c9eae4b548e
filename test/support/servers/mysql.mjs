import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { findServer } from "./programs.mjs";
import { freePort, HOST, launch, serverFolder } from "./server.mjs";

const SYSTEM_TABLES = ["system_tables", "system_tables_data"];

const run = promisify(execFile);

/** Starts a MariaDB of its own. `settings` are `name=value`. Commits are durable unless they say otherwise. */
export async function startMariadb(settings = []) {
  const [command, folder] = [findServer("mariadb"), serverFolder("mariadb")];
  const common = [...commonFlags(folder), "--innodb-log-file-size=64M"];
  // Its installer needs the client's programs too. All that the tests need of it is the system tables.
  const share = ["mysql", "mariadb"].map((name) => path.join(command, "../../share", name));
  const scripts = share.flatMap((at) => SYSTEM_TABLES.map((name) => `${at}/${path.basename(at)}_${name}.sql`));
  const tables = scripts.filter(existsSync).map((file) => readFileSync(file, "utf8"));
  const bootstrap = run(command, [...common, "--bootstrap"]);
  bootstrap.child.stdin.end(
    [
      "create database if not exists mysql;",
      "alter database mysql character set utf8mb4;",
      "use mysql;",
      ...tables,
    ].join("\n"),
  );
  await bootstrap;
  return start(command, folder, common, settings);
}

/** Starts a MySQL 8 of its own, with settings as for MariaDB. */
export async function startMysql(settings = []) {
  const [command, folder] = [findServer("mysql"), serverFolder("mysql")];
  const common = [...commonFlags(folder), "--skip-log-bin", "--performance-schema=off", "--innodb-doublewrite=off"];
  await run(command, [...common, "--initialize-insecure", "--innodb-flush-method=nosync"]);
  return start(command, folder, [...common, "--mysqlx=off"], settings);
}

function commonFlags(folder) {
  // Both refuse to run as root unless told to.
  const user = process.getuid?.() === 0 ? ["--user=root"] : [];
  return ["--no-defaults", `--datadir=${folder}`, ...user];
}

async function start(command, folder, flags, settings) {
  const port = await freePort();
  const all = [`bind-address=${HOST}`, `port=${port}`, `socket=${folder}/socket`, "character-set-server=utf8mb4"];
  const server = await launch({
    command,
    args: [...flags, ...[...all, ...settings].map((setting) => `--${setting}`)],
    folder,
    isReady: (log) => log.includes("ready for connections"),
  });
  return Object.assign(server, { folder, url: `mysql://root@${HOST}:${port}/mysql` });
}
