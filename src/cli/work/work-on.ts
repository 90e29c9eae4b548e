import { constants } from "node:os";
import type { App } from "../../app/app.js";
import type { Invocation } from "../invocation.js";
import { Shutdown } from "../shutdown.js";
import { note } from "../terminal/streams.js";
import { columns } from "../terminal/table.js";
import { counted, elapsed } from "../terminal/text.js";
import { Foreground } from "./foreground.js";

/** Works on the `total` runs that `feed` adds, until they end or the user interrupts. */
export async function workOn(
  cli: Invocation,
  app: App,
  total: number,
  feed: (foreground: Foreground) => Promise<void>,
): Promise<void> {
  const startedAt = performance.now();
  const shutdown = new Shutdown();
  const foreground = new Foreground(cli, app, total);
  await foreground.start();
  const working = feed(foreground).then(() => foreground.ended());
  try {
    await Promise.race([working.then(() => app.alerts.flush()), shutdown.requested]);
  } finally {
    foreground.close();
    // Someone at a keyboard wants their prompt back. A supervisor's SIGTERM allows time to finish.
    if (shutdown.signal === "SIGTERM") await shutdown.drain(app);
    await app.stop({ timeout: 0 });
    // A submit that was in flight may still have made its run, whose id must be told.
    await Promise.race([working.catch(() => {}), new Promise((resolve) => setTimeout(resolve, 250))]);
    tellOfUnfinished(foreground);
  }
  const { ended, failed } = foreground.tally;
  if (shutdown.signal && ended < total) cli.exitCode = 128 + constants.signals[shutdown.signal];
  else if (total > 1)
    note(`${ended - failed} succeeded, ${failed} failed, in ${elapsed(performance.now() - startedAt)}.`);
}

function tellOfUnfinished({ unfinished, tally }: Foreground): void {
  if (unfinished.size === 0) return;
  note(
    `Released ${counted(unfinished.size, "unfinished run")}, for \`millrace serve\` or \`millrace worker\` to finish:`,
  );
  note(columns([...unfinished].map(([id, label]) => [id, label ?? ""])));
  const unsubmitted = tally.total - tally.ended - unfinished.size;
  if (unsubmitted > 0) note(`${counted(unsubmitted, "file")} had not been submitted yet.`);
}
