import "./build.mjs";
import { runNode } from "./project.mjs";

process.exitCode = runNode(["bench/run.mjs", ...process.argv.slice(2)]);
