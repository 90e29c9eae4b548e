import { describe } from "vitest";
import { useTargets } from "../../support/servers/targets.mjs";
import { connectionTests } from "./suite/connections.js";
import { keyTests } from "./suite/keys.js";
import { missingTests } from "./suite/missing.js";
import { valueTests } from "./suite/values.js";
import { writeTests } from "./suite/writes.js";

// One file, so that each server starts once.
describe.each(useTargets())("loading into $name", (target) => {
  for (const tests of [writeTests, keyTests, valueTests, missingTests, connectionTests]) tests(target);
});
