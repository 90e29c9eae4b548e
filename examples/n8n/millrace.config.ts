// Millrace as the debounce of the n8n workflow in workflow.json.
import { debounce, defineConfig } from "millrace";

export default defineConfig({
  pipelines: [],
  triggers: [
    debounce({
      name: "chat",
      quiet: "2s",
      forward: { url: `${process.env.N8N_URL ?? "http://127.0.0.1:5678"}/webhook/millrace-batch` },
    }),
  ],
});
