import { fork } from "node:child_process";
import { once } from "node:events";

/** Starts a module in a process of its own, with `settings` as its argument. `message` is the first that it sends. */
export function startChild(moduleUrl, settings) {
  const child = fork(new URL(moduleUrl), [JSON.stringify(settings)]);
  const exited = once(child, "exit");
  const died = exited.then(([code]) => Promise.reject(new Error(`${moduleUrl} ended with ${code} before it answered`)));
  const message = Promise.race([once(child, "message").then(([value]) => value), died]);
  message.catch(() => {});
  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  return { child, message, kill };
}

/** The first message of a module that runs in a process of its own, which is then ended. */
export function answerOf(moduleUrl, settings) {
  const { message, kill } = startChild(moduleUrl, settings);
  return message.finally(kill);
}

/** In a child: its settings. It also makes the child end with its parent. */
export function childSettings() {
  process.on("disconnect", () => process.exit());
  return JSON.parse(process.argv[2]);
}
