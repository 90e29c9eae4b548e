import { plain } from "./text.js";

const ERASE_LINE = "\r\x1b[2K";

const { stdout, stderr } = process;
const writeOut = stdout.write.bind(stdout);
const writeErr = stderr.write.bind(stderr);

let outputError: NodeJS.ErrnoException | undefined;
let isStatusShown = false;
let isMidLine = false;

/** Keeps standard output for results. Whatever else writes there, such as a step's `console.log`, goes to stderr. */
export function claimStreams(): void {
  stderr.write = stdout.write = (...args: unknown[]): boolean => {
    eraseStatus();
    if (typeof args[0] === "string" && args[0] !== "") isMidLine = !args[0].endsWith("\n");
    Reflect.apply(writeErr, stderr, args);
    // A writer that was told to wait would listen for "drain" on the wrong stream.
    return true;
  };
  stdout.on("error", (error) => {
    outputError ??= error;
  });
  stderr.on("error", () => {});
}

/** Writes to standard output. Once its reader has gone, the text is dropped. */
export function print(text: string): void {
  if (stdout.isTTY) eraseStatus();
  if (!outputError) writeOut(text);
}

/** Copies content to standard output at its reader's pace, and stops if the reader goes. */
export async function printAll(content: AsyncIterable<string | Uint8Array>): Promise<void> {
  for await (const chunk of content) {
    const error = await new Promise<unknown>((resolve) => writeOut(chunk, resolve));
    if (error) return;
  }
}

/** Tells the user something that is not a result. */
export function note(text: string): void {
  stderr.write(`${plain(text)}\n`);
}

/** Whether standard error is a terminal that can redraw a line. */
export function canShowStatus(): boolean {
  return stderr.isTTY === true && process.env.TERM !== "dumb";
}

/** Shows a line that the next write replaces. It must fit the terminal's width. */
export function showStatus(line: string): void {
  writeErr(`${isMidLine ? "\n" : ERASE_LINE}${line}`);
  isMidLine = false;
  isStatusShown = true;
}

/** Takes the status line away. */
export function eraseStatus(): void {
  if (isStatusShown) writeErr(ERASE_LINE);
  isStatusShown = false;
}

/** Waits until all output has left the process. Returns false if some was lost, other than by its reader's choice. */
export async function flushStreams(): Promise<boolean> {
  if (!outputError) await new Promise((resolve) => writeOut("", resolve));
  // A stream reports its error after it calls back.
  await new Promise(setImmediate);
  const loss = outputError?.code === "EPIPE" ? undefined : outputError;
  if (loss) note(`error: Cannot write the output: ${loss.message}`);
  await new Promise((resolve) => writeErr("", resolve));
  return loss === undefined;
}
