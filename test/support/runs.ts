import { expect } from "vitest";
import { fakeClock } from "./fake-clock.js";
import { startApp } from "./setups.js";

/** A promise that the test fulfils by hand. */
export function gate() {
  const gate = {};
  gate.opened = new Promise((resolve) => {
    gate.open = resolve;
  });
  return gate;
}

/** Resolves with the signal's reason once it aborts. */
export function aborted(signal) {
  if (signal.aborted) return Promise.resolve(signal.reason);
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(signal.reason)));
}

/** The numbers from 0 up to `length`. */
export function range(length) {
  return Array.from({ length }, (_, index) => index);
}

/** A step that throws. */
export function throwing(thrown = new Error("It broke")) {
  return () => {
    throw thrown;
  };
}

/** The config of an app whose clock a test moves. Its lease outlasts any move, so that none looks like a crash. */
export function timed() {
  return { clock: fakeClock(), lease: "10000d" };
}

/** Starts an app with these pipelines on a new site. A test may move its `app.clock`. */
export async function startNew(setup, pipelines, config = {}) {
  return startApp(await setup.site(), { pipelines: [pipelines].flat(), ...timed(), ...config });
}

/** Submits a run to the app's first pipeline, and returns its id. */
export async function submit(app, options) {
  return (await app.submit(app.pipelines[0], options)).id;
}

/** Submits a run to the app's first pipeline, and returns it once it has ended. */
export async function finish(app, options) {
  return app.wait(await submit(app, options));
}

/** Waits until the run is waiting for this reason, and returns it. */
export async function waitingOn(app, id, reason) {
  await expect.poll(() => app.get(id)).toMatchObject({ status: "waiting", waitingOn: { reason } });
  return app.get(id);
}

/** A logger that keeps its lines. */
export function memoryLog(lines = [], bound = {}) {
  const level = (name) => (fields, message) =>
    lines.push({
      level: name,
      ...bound,
      ...(typeof fields === "string" ? { message: fields } : { ...fields, message }),
    });
  const levels = Object.fromEntries(["debug", "info", "warn", "error"].map((name) => [name, level(name)]));
  return { ...levels, lines, child: (fields) => memoryLog(lines, { ...bound, ...fields }) };
}
