import "./build.mjs";
import { binOf, runNode } from "./project.mjs";

const env = { ...process.env, NODE_ENV: "test", MILLRACE_TEST_BUILT: "1" };
process.exitCode = runNode([binOf("vitest"), "run", ...process.argv.slice(2)], { env });
