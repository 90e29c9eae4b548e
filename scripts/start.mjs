import "./build.mjs";

// The server runs in this very process, so that the signals which npm forwards reach it.
process.argv.splice(2, 0, "serve");
await import("../dist/cli/main.js");
