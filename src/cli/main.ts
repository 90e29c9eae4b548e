#!/usr/bin/env node
import { reportFailure } from "./failure.js";
import { execute } from "./program.js";
import { claimStreams, flushStreams } from "./terminal/streams.js";

claimStreams();
const code = await execute(process.argv.slice(2)).catch(reportFailure);
const isWritten = await flushStreams();
// A step that ignores its signal, or a connection that the config opened, would keep the process alive.
process.exit(isWritten ? code : code || 1);
