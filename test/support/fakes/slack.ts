import { startReceiver } from "./receiver.js";

const HOOK = "/services/T0000/B0000/the-hook-secret";

/** An incoming webhook, with Slack's limits on length and pace. Pass `options` to `slack`. */
export async function startSlack() {
  const messages = [];
  const receiver = await startReceiver(({ path, body, at }) => {
    if (path !== HOOK) return [404, "no_service"];
    if (at - (messages.at(-1)?.at ?? -1000) < 1000) return [429, "rate_limited", { "retry-after": "1" }];
    if (!body.text) return [400, "no_text"];
    if (body.text.length >= 4000) return [400, "invalid_payload"];
    const text = body.text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
    messages.push({ text, at, controls: body.text.match(/<[^>]*>/g) ?? [], isFormatted: body.mrkdwn !== false });
    return [200, "ok"];
  });
  return { ...receiver, messages, options: { url: receiver.url + HOOK } };
}
