// Prints CI's last line. Usage: node scripts/count-results.mjs <Vitest's JSON report> [stages that failed…]
import { existsSync, readFileSync } from "node:fs";

const [reportFile, ...failedStages] = process.argv.slice(2);
const report = existsSync(reportFile) ? JSON.parse(readFileSync(reportFile, "utf8")) : {};
const { numPassedTests: passed = 0, numFailedTests = 0, testResults = [] } = report;

// A file that cannot be loaded, or a run that crashes, fails no test. Each counts as one failure all the same.
const hasFailed = ({ status }) => status === "failed";
const brokenFiles = testResults.filter((file) => hasFailed(file) && !file.assertionResults.some(hasFailed));
const inTests = Math.max(numFailedTests + brokenFiles.length, failedStages.includes("tests") ? 1 : 0);
const failed = inTests + failedStages.filter((stage) => stage !== "tests").length;

if (failedStages.length > 0) console.log(`Failed stages: ${failedStages.join(", ")}`);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 && passed > 0 ? 0 : 1;
