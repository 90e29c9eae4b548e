import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const OWN = fileURLToPath(new URL("../../../.servers", import.meta.url));
const DEBIAN_POSTGRES = "/usr/lib/postgresql";

/** Each server's program, and its package on conda-forge. */
export const SERVERS = {
  postgres: { programs: ["initdb"], package: "postgresql" },
  redis: { programs: ["redis-server", "valkey-server"], package: "redis-server" },
  valkey: { programs: ["valkey-server"], package: "valkey-server" },
  s3: { programs: ["weed"], package: "seaweedfs" },
};

/** The path of the first of these programs that is installed. */
export function findProgram(...names) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
  const folders = [
    ...versions.map((version) => path.join(DEBIAN_POSTGRES, version, "bin")),
    ...(process.env.PATH ?? "").split(path.delimiter),
    ...Object.values(SERVERS).map((server) => path.join(OWN, server.package, "bin")),
  ];
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
}

/** Installs a conda-forge package into the project's `.servers` folder, where micromamba exists. */
function install(name) {
  const micromamba = findProgram("micromamba");
  if (!micromamba) return;
  console.error(`Installing ${name} into .servers`);
  spawnSync(micromamba, ["create", "-q", "-y", "-p", path.join(OWN, name), "-c", "conda-forge", name], {
    stdio: ["ignore", 2, 2],
  });
}

/** Installs those of the servers that are missing, if it can. Returns the ones that still are. */
export function provide(servers) {
  const missing = () => servers.filter((name) => !findProgram(...SERVERS[name].programs));
  for (const name of missing()) install(SERVERS[name].package);
  return missing();
}
