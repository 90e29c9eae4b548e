// Serves the dashboard on made-up work, until Ctrl-C. Usage: node dashboard/demo/serve.mjs [port]
import { startSite } from "./site.mjs";

const site = await startSite({ port: Number(process.argv[2] ?? 0) });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => site.stop().then(() => process.exit()));
await site.fill();
console.log(`The demo is at ${site.url}/`);
