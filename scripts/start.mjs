import "./build.mjs";

// npm forwards SIGTERM to the shell that it runs this script in, and some shells die without passing it on.
const shell = process.ppid;
const vigil = setInterval(() => {
  if (process.ppid === shell) return;
  clearInterval(vigil);
  process.kill(process.pid, "SIGTERM");
}, 250).unref();
// If the whole process group was signalled, a second signal would cut the drain short.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    clearInterval(vigil);
    const isServerListening = process.listenerCount(signal) > 0;
    if (!isServerListening) process.kill(process.pid, signal);
  });
}

process.argv.splice(2, 0, "serve");
await import("../dist/cli/main.js");
