import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { findServer } from "./programs.mjs";
import { freePort, HOST, launch, serverFolder } from "./server.mjs";

const run = promisify(execFile);

/** Starts a MariaDB of its own. `settings` are `name=value`. Commits are durable unless they say otherwise. */
export async function startMariadb(settings = []) {
  const [command, folder] = [findServer("mariadb"), serverFolder("mariadb")];
  const common = [...commonFlags(folder), "--innodb-log-file-size=64M"];
  const installer = path.join(path.dirname(command), "../bin/mariadb-install-db");
  await run(installer, [...common, "--auth-root-authentication-method=normal", "--skip-test-db"]);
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
