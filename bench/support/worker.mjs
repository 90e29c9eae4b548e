import { open } from "../../dist/index.js";
import { childSettings } from "./children.mjs";
import { config } from "./pipelines.mjs";

const app = await open({ ...config, ...childSettings() });
await app.start();
process.send("ready");
