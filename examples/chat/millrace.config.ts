// People type in bursts. This answers each burst once, instead of each line of it. From the repository's root:
//   npm run build && node dist/cli/main.js serve --config examples/chat
//   node examples/chat/send.mjs
import { debounce, defineConfig, pipeline } from "millrace";
import { z } from "zod";

const burst = z.object({ queueId: z.string(), messages: z.array(z.object({ text: z.string() })) });

const reply = pipeline("reply", { input: burst })
  // Call your language model here. The limit protects it, however many chats are busy.
  .step("compose", { rateLimit: { max: 10, per: "1s" } }, ({ data }) => ({
    answer: `You wrote: ${data.messages.map(({ text }) => text).join(" ")}`,
  }))
  .step("send", async ({ data, once, log }) => {
    // Call your chat service here, and pass it the key that `once` gives.
    await once("answer", (key) => log.info({ chat: data.queueId, key }, data.answer));
    return { chat: data.queueId, messages: data.messages.length, answer: data.answer };
  });

export default defineConfig({
  pipelines: [reply],
  triggers: [debounce({ name: "chat", pipeline: "reply", quiet: "2s", maxWait: "30s" })],
});
