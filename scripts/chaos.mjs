import "./build.mjs";
import { runNode } from "./project.mjs";

process.exitCode = runNode(["test/proof/chaos/run.mjs", ...process.argv.slice(2)]);
