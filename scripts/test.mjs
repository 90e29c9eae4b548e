import "./build.mjs";
import { binOf, runNode } from "./project.mjs";

const env = { ...process.env, NODE_ENV: "test" };
process.exitCode = runNode([binOf("vitest"), "run", ...process.argv.slice(2)], { env });
