// Installs what is missing, and builds dist/. The other entry scripts import this one first.
import { compile } from "./compile.mjs";
import { install } from "./install.mjs";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Millrace needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

const status = install() || (await compile());
if (status !== 0) process.exit(status);
