import { createHash, randomBytes } from "node:crypto";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { BlobContent, BlobRef } from "../../pipeline/context.js";
import { hasCode, MillraceError, shown } from "../../pipeline/millrace-error.js";
import type { Blobs } from "../contracts/blobs.js";
import type { Baggage, BlobLedger, Hold } from "../contracts/ledger.js";
import { type Limits, tooLarge } from "../limits.js";
import type { Stored } from "../state/task.js";
import { Downloads, type Loan } from "./downloads.js";
import type { Encoded } from "./json.js";

/** A value over this size goes to the blob store, and the ledger holds its claim check. */
const LARGEST_INLINE_BYTES = 64 * 1024;

/** A value that is ready for the ledger. */
export interface Packed extends Baggage {
  stored: Stored;
}

/** The size of a stored value's JSON. */
export function sizeOf(stored: Stored): number {
  return isClaimCheck(stored) ? Number(stored.slice(66)) : Buffer.byteLength(stored);
}

/** Whether the value is in the blob store. */
export function isClaimCheck(stored: Stored): boolean {
  return stored.startsWith("@");
}

/** Content by its hash: the blob store together with the ledger's record of what is in it. */
export class Vault {
  readonly #store: Blobs;
  readonly #ledger: BlobLedger;
  readonly #limits: Limits;
  readonly #downloads = new Downloads();

  constructor(store: Blobs, ledger: BlobLedger, limits: Limits) {
    this.#store = store;
    this.#ledger = ledger;
    this.#limits = limits;
  }

  /** Stores a new copy of the content. Hand the hold to the ledger, and then to `tidy`. */
  async upload(content: BlobContent, { isLimited = true } = {}): Promise<Required<Hold>> {
    const chunks = chunksOf(content);
    const object = randomBytes(16).toString("hex");
    const hash = createHash("sha256");
    const limits = this.#limits;
    let size = 0;
    async function* measured() {
      for await (const chunk of chunks) {
        const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
        size += bytes.byteLength;
        if (isLimited && size > limits.fileSize) throw tooLarge("The file", limits, "fileSize");
        hash.update(bytes);
        yield bytes;
      }
    }
    await this.#ledger.begin(object);
    try {
      await this.#store.put(object, measured());
    } catch (error) {
      const tidying = this.tidy([{ object }]);
      // A store that is out of reach would keep the caller waiting a second time.
      if (!hasCode(error, "unavailable")) await tidying;
      throw error;
    }
    return { object, hash: hash.digest("hex"), size };
  }

  /** Deletes those of the uploads that the ledger did not take. What this cannot delete, the collector will. */
  async tidy(holds: readonly { object?: string }[] = []): Promise<void> {
    for (const { object } of holds) {
      if (object === undefined) continue;
      try {
        if (await this.#ledger.abandon(object)) await this.destroy([object]);
      } catch {}
    }
  }

  /** Deletes retired copies: the objects first, so that a crash leaves none without its row. */
  async destroy(objects: readonly string[]): Promise<void> {
    for (const object of objects) await this.#store.delete(object);
    await this.#ledger.forget(objects);
  }

  async open(blob: BlobRef): Promise<Readable> {
    return this.#store.get(await this.#locate(blob)).catch((cause) => {
      // The ledger knows this blob, so the store has lost it: no mistake of the caller's.
      throw hasCode(cause, "not-found") ? new MillraceError("blob-missing", cause.message, { cause }) : cause;
    });
  }

  async bytes(blob: BlobRef): Promise<Buffer> {
    return buffer(await this.open(blob));
  }

  /** Lends a local file with the blob's content: the store's own, or else a download. */
  borrow(blob: BlobRef): Loan {
    const store = this.#store;
    if (!store.localPath) return this.#downloads.borrow(blob?.hash, () => this.open(blob));
    return { file: this.#locate(blob).then((object) => store.localPath?.(object) as string), release() {} };
  }

  close(): void {
    this.#downloads.close();
  }

  /** Makes a value ready for the ledger, storing it as a blob if it is large. */
  pack({ json, bytes, secrets }: Encoded): Packed | Promise<Packed> {
    if (bytes <= LARGEST_INLINE_BYTES) return { stored: json, secrets };
    const uploaded = this.upload(json, { isLimited: false });
    return uploaded.then((hold) => ({ stored: `@${hold.hash}:${hold.size}`, holds: [hold], secrets }));
  }

  /** The JSON text of a stored value. */
  async unpack(stored: Stored): Promise<string> {
    if (!isClaimCheck(stored)) return stored;
    return (await this.bytes({ hash: stored.slice(1, 65), size: sizeOf(stored) })).toString();
  }

  /** A stored value as it is shown: secrets stay placeholders, and nothing is undefined. */
  async show(stored: Stored | null): Promise<unknown> {
    return stored === null ? undefined : JSON.parse(await this.unpack(stored));
  }

  async #locate(blob: BlobRef): Promise<string> {
    const object = /^[0-9a-f]{64}$/.test(blob?.hash) ? await this.#ledger.locate(blob.hash) : undefined;
    if (object !== undefined) return object;
    throw new MillraceError("not-found", `There is no blob with the hash ${shown(blob?.hash)}.`);
  }
}

function chunksOf(content: BlobContent): Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string> {
  if (typeof content === "string" || content instanceof Uint8Array) return [content];
  if (content instanceof Blob) return content.stream();
  if (typeof content?.[Symbol.asyncIterator] !== "function") {
    throw new MillraceError("invalid-input", `Expected text, bytes or a stream, not ${shown(content)}.`);
  }
  // A stream that fails before it is read would otherwise crash the process. Reading it still throws the error.
  (content as Partial<Readable>).on?.("error", () => {});
  return content;
}
