import { setTimeout as sleep } from "node:timers/promises";

const LINES = [
  ["chat-1", "Chào shop"],
  ["chat-2", "Hello"],
  ["chat-1", "áo này còn size M không"],
  ["chat-2", "where is order 17?"],
  ["chat-1", "màu xanh nhé"],
];

/** Plays two chats at once to a server, and returns its answers. */
export async function sendBursts(server) {
  const batchIds = new Set();
  for (const [chat, text] of LINES) batchIds.add(await send(server, chat, text));
  return Promise.all([...batchIds].map((batchId) => answerTo(server, batchId)));
}

async function send(server, chat, text) {
  const response = await fetch(`${server}/v1/batches/chat`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ queue_id: chat, data: { text } }),
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()).batchId;
}

/** A batch has no run until it closes, so its status is 404 at first. */
async function answerTo(server, batchId) {
  for (;;) {
    const response = await fetch(`${server}/v1/runs/${batchId}/status`, { headers: { prefer: "wait=10" } });
    const body = await response.json();
    if (response.redirected) return body;
    if (!response.ok && response.status !== 404) throw new Error(body.detail);
    await sleep(200);
  }
}
