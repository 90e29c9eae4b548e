import { startReceiver } from "./receiver.js";

const TAGS = "b strong i em u ins s strike del a code pre blockquote span tg-spoiler tg-emoji tg-time".split(" ");
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"' };

/** A refusal in the Bot API's form. */
export const refusal = (code, description, parameters) => [
  code,
  { ok: false, error_code: code, description, parameters },
];

/**
 * The Bot API's `sendMessage` and `getChat`, with its limits on markup, length and pace. Pass `options` to `telegram`.
 * `messages` has what the chat's members would read.
 */
export async function startTelegram({ chatId = -1001234567890 } = {}) {
  const token = "123456:test-bot-token";
  const messages = [];
  const chats = new Map([[chatId, {}]]);

  const receiver = await startReceiver(({ path, body, at }) => {
    const method = path.split(`/bot${token}/`)[1];
    if (!method) return refusal(401, "Unauthorized");
    const chat = chats.get(body.chat_id);
    if (!chat) return refusal(400, "Bad Request: chat not found");
    if (chat.movedTo) {
      return refusal(400, "Bad Request: group chat was upgraded to a supergroup chat", {
        migrate_to_chat_id: chat.movedTo,
      });
    }
    if (method === "getChat") return [200, { ok: true, result: { id: body.chat_id } }];

    const since = (ms) => messages.filter((each) => each.chatId === body.chat_id && at - each.at < ms).length;
    if (since(1000) >= 1 || (body.chat_id < 0 && since(60_000) >= 20)) {
      return refusal(429, "Too Many Requests: retry after 1", { retry_after: 1 });
    }
    if (Buffer.byteLength(body.text) > 32_768) return refusal(400, "Bad Request: text is too long");
    const text = body.parse_mode === "HTML" ? parseHtml(body.text) : body.text;
    if (text === undefined) return refusal(400, "Bad Request: can't parse entities");
    if (text.trim() === "") return refusal(400, "Bad Request: message text is empty");
    if ([...text].length > 4096) return refusal(400, "Bad Request: message is too long");
    messages.push({ chatId: body.chat_id, text, markup: body.text, at });
    return [200, { ok: true, result: { message_id: messages.length } }];
  });

  return {
    ...receiver,
    messages,
    options: { token, chatId, apiUrl: receiver.url },
    upgradeToSupergroup: (movedTo) => chats.set(chatId, { movedTo }).set(movedTo, {}),
  };
}

/** The text without its markup, or nothing if a tag is unknown or left open. */
function parseHtml(html) {
  const open = [];
  let isValid = true;
  const text = html.replace(/<(\/?)([^\s>]*)[^>]*>?/g, (_, closes, tag) => {
    if (!TAGS.includes(tag) || (closes && open.pop() !== tag)) isValid = false;
    if (!closes) open.push(tag);
    return "";
  });
  return isValid && open.length === 0 ? text.replace(/&(amp|lt|gt|quot);/g, (_, name) => ENTITIES[name]) : undefined;
}
