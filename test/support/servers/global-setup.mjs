import { startPostgres } from "./postgres.mjs";
import { provide, SERVERS } from "./programs.mjs";
import { startRedis } from "./redis.mjs";
import { startS3 } from "./s3.mjs";

const NEEDS = { embedded: [], postgres: ["postgres"], cluster: ["postgres", "redis", "s3"] };

// Tests that crash or restart a server start their own, with its real durability.
const STARTERS = { postgres: () => startPostgres(["fsync=off"]), redis: startRedis, s3: startS3 };

/** Starts the servers that the test files share. `MILLRACE_TEST_SETUPS` narrows the set-ups, and so the servers. */
export default async function startSharedServers(project) {
  const wanted = process.env.MILLRACE_TEST_SETUPS?.split(",") ?? Object.keys(NEEDS);
  const unknown = wanted.find((name) => !NEEDS[name]);
  if (unknown !== undefined)
    throw new Error(`MILLRACE_TEST_SETUPS: choose from ${Object.keys(NEEDS)}, not "${unknown}".`);

  const missing = provide([...new Set(wanted.flatMap((name) => NEEDS[name]))]);
  const setups = wanted.filter((name) => !NEEDS[name].some((server) => missing.includes(server)));
  if (missing.length > 0) {
    const skipped = wanted.filter((name) => !setups.includes(name)).join(" and ");
    const advice = `The ${skipped} suites need ${missing.map((name) => SERVERS[name].package).join(", ")}, or micromamba.`;
    if (process.env.MILLRACE_TEST_REQUIRE_SERVERS) throw new Error(advice);
    console.error(`Skipping: ${advice}`);
  }

  // One test runs on Valkey too. Without it, that test alone is skipped.
  const lacksValkey = setups.includes("cluster") && provide(["valkey"]).length > 0;
  if (lacksValkey && process.env.MILLRACE_TEST_REQUIRE_SERVERS) throw new Error("Install valkey-server.");

  const needed = [...new Set(setups.flatMap((name) => NEEDS[name]))];
  const servers = Object.fromEntries(await Promise.all(needed.map(async (name) => [name, await STARTERS[name]()])));
  project.provide("servers", {
    setups,
    postgres: servers.postgres?.url,
    redis: servers.redis?.url,
    s3: servers.s3?.endpoint,
  });
  return () => Promise.all(Object.values(servers).map((server) => server.destroy()));
}
