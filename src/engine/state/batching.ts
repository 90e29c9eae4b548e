import type { BatchRecord, NewMessage } from "../contracts/batches.js";
import { newId } from "../ids.js";

/** Where a message goes: its queue's last batch or a new one, as it then stands, and the batch that this has cut short. */
export function place(
  last: BatchRecord | undefined,
  message: NewMessage,
  ledgerTime: number,
): { batch: BatchRecord; sealed?: BatchRecord } {
  const { debounce, queue, queueId, bytes, terms } = message;
  // A queue's time never goes back, even if the clock does: a batch that fell due before its elder could not close.
  const now = Math.max(ledgerTime, last?.openedAt ?? ledgerTime);
  const isOpen = last !== undefined && last.dueAt > now;
  const hasRoom = isOpen && last.size < terms.maxSize && last.bytes + bytes <= terms.maxBytes;
  const into = hasRoom
    ? last
    : { id: newId(), queue, number: (last?.number ?? 0) + 1, debounce, queueId, openedAt: now, size: 0, bytes: 0 };
  const size = into.size + 1;
  const dueAt = size >= terms.maxSize ? now : Math.min(now + terms.quietMs, into.openedAt + terms.maxWaitMs);
  return {
    batch: { ...into, size, bytes: into.bytes + bytes, dueAt },
    sealed: isOpen && !hasRoom ? { ...last, dueAt: now } : undefined,
  };
}
