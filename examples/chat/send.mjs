// Usage: node examples/chat/send.mjs [server URL]
import { sendBursts } from "./bursts.mjs";

console.table(await sendBursts(process.argv[2] ?? "http://127.0.0.1:4680"));
