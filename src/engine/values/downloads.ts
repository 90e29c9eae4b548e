import { createWriteStream, rmSync } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** A copy outlives its last user by this long, so that a run's next item or step need not fetch it again. */
const LINGER_MS = 3000;
const MOST_LINGERING = 16;
const FOLDER = /^millrace-blobs-(\d+)-/;

interface Copy {
  file: Promise<string>;
  users: number;
  timer?: NodeJS.Timeout;
}

/** A local file on loan. */
export interface Loan {
  file: Promise<string>;
  release(): void;
}

/** Local copies of remote blobs, for steps that need a path. Attempts that want the same blob share one copy. */
export class Downloads {
  readonly #copies = new Map<string, Copy>();
  #folder: Promise<string> | undefined;
  #madeFolder: string | undefined;
  #count = 0;

  borrow(hash: string, open: () => Promise<Readable>): Loan {
    const copy = this.#copies.get(hash) ?? { file: this.#download(hash, open), users: 0 };
    this.#copies.set(hash, copy);
    copy.users += 1;
    clearTimeout(copy.timer);
    copy.file.catch(() => this.#remove(hash, copy));
    const release = () => {
      copy.users -= 1;
      if (copy.users > 0) return;
      const isCrowded = this.#copies.size > MOST_LINGERING;
      copy.timer = setTimeout(() => this.#remove(hash, copy), isCrowded ? 0 : LINGER_MS).unref();
    };
    return { file: copy.file, release };
  }

  /** Deletes every copy. */
  close(): void {
    if (this.#madeFolder) rmSync(this.#madeFolder, { recursive: true, force: true });
  }

  async #download(hash: string, open: () => Promise<Readable>): Promise<string> {
    this.#folder ??= makeFolder().catch((error) => {
      this.#folder = undefined;
      throw error;
    });
    this.#madeFolder = await this.#folder;
    const file = path.join(this.#madeFolder, `${hash}-${++this.#count}`);
    try {
      await pipeline(await open(), createWriteStream(file, { mode: 0o400 }));
      return file;
    } catch (error) {
      // The folder may be what failed: cleaners of the temporary folder remove old, empty ones.
      if ((error as NodeJS.ErrnoException).code === "ENOENT") this.#folder = undefined;
      await rm(file, { force: true });
      throw error;
    }
  }

  #remove(hash: string, copy: Copy): void {
    if (this.#copies.get(hash) === copy) this.#copies.delete(hash);
    copy.file.then((file) => rm(file, { force: true })).catch(() => {});
  }
}

/** Makes this process's folder, and clears those that killed processes left. */
async function makeFolder(): Promise<string> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const owner = Number(FOLDER.exec(name)?.[1]);
    if (owner && !isRunning(owner))
      await rm(path.join(tmpdir(), name), { recursive: true, force: true }).catch(() => {});
  }
  return mkdtemp(path.join(tmpdir(), `millrace-blobs-${process.pid}-`));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
