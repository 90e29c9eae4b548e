import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { findProgram, SERVERS } from "./programs.mjs";
import { freePort, HOST, launch, serverFolder } from "./server.mjs";

const SLOTS = 16_384;

/** Starts a Redis of its own, which keeps nothing on disk unless `args` say so. `args` may be a function of the port. */
export async function startRedis(args = [], command = findProgram(...SERVERS.redis.programs)) {
  const [folder, port] = [serverFolder("redis"), await freePort()];
  const server = await launch({
    command,
    args: ["--bind", HOST, "--port", port, "--save", "", ...(typeof args === "function" ? args(port) : args)],
    folder,
    isReady: (log) => log.includes("Ready to accept"),
  });
  async function call(...words) {
    const client = new Redis(port, HOST);
    return client.call(...words).finally(() => client.disconnect());
  }
  return Object.assign(server, { port, url: `redis://${HOST}:${port}`, call });
}

/** Starts a Redis Cluster of three primaries. */
export async function startRedisCluster() {
  const nodes = [];
  for (let index = 0; index < 3; index++) {
    const busPort = await freePort();
    const node = await startRedis(["--cluster-enabled", "yes", "--cluster-port", busPort]);
    const firstSlot = (at) => Math.floor((SLOTS * at) / 3);
    await node.call("cluster", "addslotsrange", firstSlot(index), firstSlot(index + 1) - 1);
    for (const other of nodes) await other.call("cluster", "meet", HOST, node.port, busPort);
    nodes.push(node);
  }
  const isFormed = async (node) =>
    /cluster_state:ok[\s\S]*cluster_known_nodes:3/.test(await node.call("cluster", "info"));
  for (const node of nodes) for (let tries = 0; tries < 300 && !(await isFormed(node)); tries++) await sleep(100);
  return {
    nodes,
    url: `redis+cluster://${nodes.map(({ port }) => `${HOST}:${port}`).join(",")}`,
    destroy: () => Promise.all(nodes.map((node) => node.destroy())),
  };
}
