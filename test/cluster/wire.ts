import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { HOST } from "../support/servers/server.mjs";

/**
 * A relay in front of one of the tests' servers. `stall` silences the connections that are open, as a frozen peer or
 * a dead route does. With `isDeaf` set, new connections are silent too.
 */
export async function wireTo(url) {
  const { port } = new URL(url);
  const sockets = new Set();
  const server = createServer((near) => {
    wire.connections += 1;
    sockets.add(near.on("error", () => {}));
    if (wire.isDeaf) return;
    const far = connect(port, HOST).on("error", () => {});
    sockets.add(far);
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, HOST), "listening");
  const wire = {
    url: url.replace(`:${port}`, `:${server.address().port}`),
    connections: 0,
    isDeaf: false,
    stall() {
      for (const socket of sockets) socket.unpipe().pause();
    },
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  onTestFinished(() => {
    server.close();
    wire.cut();
  });
  return wire;
}
