import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { provideWhisper } from "../test/support/whisper.mjs";
import { startChild } from "./support/children.mjs";
import { printTable } from "./support/figures.mjs";
import { withSite } from "./support/sites.mjs";

const MINUTES = [10, 120];
const TALK = [
  "Good morning everyone. The release is planned for next Friday, and two things are still open.",
  "The import of the customer list fails for long names, so somebody has to look at that today.",
  "We also agreed to move the weekly review to Thursday, and to send the budget before the end of the month.",
].join(" ");

/** Peak memory for a short and a long recording. `--only stub` leaves out Whisper, which takes most of the time. */
export default async function recording({ only }) {
  const canSpeak = String(spawnSync("ffmpeg", ["-hide_banner", "-filters"]).stdout).includes("flite");
  if (!canSpeak || !existsSync("/proc/self/status"))
    return console.log("Skipping: it needs Linux, and ffmpeg with flite.");
  const rows = [];
  for (const transcriber of ["stub", "whisper-tiny"].filter((name) => only.test(name))) {
    const { missing, env } = transcriber === "stub" ? {} : await provideWhisper();
    if (missing) console.log(`Skipping ${transcriber}: ${missing}.`);
    const figures = [];
    for (const minutes of missing ? [] : MINUTES) {
      const { peak, parts, seconds } = await withSite({}, (site) => measure(site, minutes, env));
      figures.push(peak);
      rows.push({
        Transcriber: transcriber,
        Recording: `${minutes} min`,
        Parts: parts,
        Time: `${seconds.toFixed(1)} s`,
        "Peak memory, all processes": `${Math.round(peak / 1e6)} MB`,
        "Over the shorter": figures.length > 1 ? `${Math.round((peak - figures[0]) / 1e6)} MB` : "",
      });
    }
  }
  printTable(rows);
}

async function measure(site, minutes, env) {
  const file = speak(site.dataDir, minutes);
  const worker = startChild(import.meta.resolve("./recording-worker.mjs"), { site, file, env });
  let peak = 0;
  const sampler = setInterval(() => (peak = Math.max(peak, memoryOf(worker.child.pid))), 100);
  try {
    const { duration, lastWordsAt, ...figures } = await worker.message;
    assert.ok(Math.abs(duration - 60 * minutes) < 30 && duration - lastWordsAt < 30, "The end was not transcribed");
    return { ...figures, peak };
  } finally {
    clearInterval(sampler);
    await worker.kill();
  }
}

/** An m4a of synthetic speech, made of one passage over and over. */
function speak(folder, minutes) {
  const [passage, file] = ["passage.m4a", "meeting.m4a"].map((name) => path.join(folder, name));
  const ffmpeg = (...args) => execFileSync("ffmpeg", ["-nostdin", "-v", "error", ...args]);
  ffmpeg("-f", "lavfi", "-i", `flite=voice=slt:text='${TALK}',apad=pad_dur=1`, "-ar", "44100", passage);
  ffmpeg("-stream_loop", "-1", "-i", passage, "-t", String(60 * minutes), "-c", "copy", file);
  return file;
}

/** The resident bytes of a process and of those under it: ffmpeg's and Whisper's. */
function memoryOf(pid) {
  try {
    const own = 1024 * Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
    return childrenOf(pid).reduce((sum, child) => sum + memoryOf(child), own);
  } catch {
    return 0;
  }
}

function childrenOf(pid) {
  const isChild = (other) => {
    try {
      return readFileSync(`/proc/${other}/stat`, "utf8").split(") ").at(-1).split(" ")[1] === String(pid);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isChild(name));
}
