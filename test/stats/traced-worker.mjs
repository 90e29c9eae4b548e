// A worker process with an OpenTelemetry SDK, which sends its spans to the test. Its argument is JSON: { site, only }.
import { trace } from "@opentelemetry/api";
import { NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { open, pipeline } from "../../dist/index.js";

const { site, only } = JSON.parse(process.argv[2]);

function onEnd(span) {
  const { traceId, spanId, traceState } = span.spanContext();
  const { name, attributes, status, parentSpanContext: parent } = span;
  const state = traceState?.serialize();
  process.send({ name, traceId, spanId, parentId: parent?.spanId, state, attributes, status, pid: process.pid });
}
new NodeTracerProvider({ spanProcessors: [{ onStart() {}, onEnd }] }).register();

const relay = pipeline("relay")
  .step("first", { retry: { delay: 0 } }, ({ attempt }) => {
    if (attempt === 1) throw new Error("Once more");
  })
  .step("second", ({ log }) => {
    log.info({ weight: 3 }, "Weighed");
    trace.getTracer("own").startSpan("inner").end();
  });

const app = await open({ ...site, pipelines: [relay], log: "info" });
// It must not outlive a test runner that was itself killed.
process.once("disconnect", () => process.exit(1));
await app.start({ only });
