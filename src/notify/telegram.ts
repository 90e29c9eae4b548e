import type { Channel } from "../engine/contracts/channel.js";
import { type Answer, checkSecret, Endpoint } from "../net/endpoint.js";
import { errorOfReply } from "../net/replies.js";
import { checkCount, checkOptions } from "../pipeline/checks.js";
import { RetryAfter } from "../pipeline/errors.js";
import { configError, shown } from "../pipeline/millrace-error.js";
import { Pace } from "./pace.js";
import { escapeMarkup, splitText } from "./split-text.js";

/** The options of `telegram`. */
export interface TelegramOptions {
  /** The bot's token, from BotFather. */
  token: string | undefined;
  /** A chat's number, or a channel's `@name`. */
  chatId: string | number | undefined;
  /** The topic, in a group that has them. */
  threadId?: number;
  /** For a Bot API server of your own. Default: `https://api.telegram.org`. */
  apiUrl?: string;
}

/** A part, whose first `bold` characters are the title. */
interface Part {
  text: string;
  bold: number;
}

interface Refusal {
  description?: string;
  parameters?: { retry_after?: number; migrate_to_chat_id?: number };
}

const LONGEST_TEXT = 4096;
const CHAT_RATE = { max: 1, perMs: 1000 };
const GROUP_RATE = { max: 20, perMs: 60_000 };

/** A Telegram chat, group or channel, reached through a bot. */
export function telegram(options: TelegramOptions): Channel {
  checkOptions(options, ["token", "chatId", "threadId", "apiUrl"], "telegram");
  const { threadId, apiUrl = "https://api.telegram.org" } = options;
  const token = checkToken(options.token);
  let chatId = checkChat(options.chatId);
  if (threadId !== undefined) checkCount(threadId, "telegram, threadId");
  const method = (name: string) => new Endpoint(`${apiUrl.replace(/\/+$/, "")}/bot${token}/${name}`, {}, "telegram");
  const [sendMessage, getChat] = [method("sendMessage"), method("getChat")];
  const pace = new Pace(Number(chatId) > 0 ? [CHAT_RATE] : [CHAT_RATE, GROUP_RATE]);

  function post(content: object, signal: AbortSignal): Promise<Answer> {
    const to = () => ({ chat_id: chatId, message_thread_id: threadId, link_preview_options: { is_disabled: true } });
    return pace.run(signal, () => sendMessage.call({ body: JSON.stringify({ ...to(), ...content }), signal }));
  }

  function toError(answer: Answer): Error {
    const { description = answer.text, parameters } = refusalOf(answer);
    const text = String(description).replaceAll(token, "…");
    const message = `Telegram chat ${chatId}: ${sendMessage.describe({ ...answer, text })}`;
    const seconds = Number(parameters?.retry_after);
    return seconds > 0 ? new RetryAfter(seconds * 1000, message) : errorOfReply(answer, message);
  }

  return {
    kind: "channel",

    split({ title = "", text }) {
      const heading = title.trim().normalize("NFC");
      return splitText(heading ? `${heading}\n${text}` : text, LONGEST_TEXT).map((part, index) =>
        JSON.stringify({ text: part, bold: index === 0 ? heading.length : 0 } satisfies Part),
      );
    },

    async send(part, { signal }) {
      const { text, bold } = JSON.parse(part) as Part;
      const title = bold > 0 ? `<b>${escapeMarkup(text.slice(0, bold))}</b>` : "";
      const html = { text: title + escapeMarkup(text.slice(bold)), parse_mode: "HTML" };
      let answer = await post(html, signal);
      const movedTo = refusalOf(answer).parameters?.migrate_to_chat_id;
      if (movedTo !== undefined) {
        chatId = movedTo;
        answer = await post(html, signal);
      }
      if (/can't parse entities/i.test(refusalOf(answer).description ?? "")) answer = await post({ text }, signal);
      if (!answer.ok) throw toError(answer);
    },

    async check() {
      const answer = await getChat.call({ body: JSON.stringify({ chat_id: chatId }) });
      if (answer.ok || refusalOf(answer).parameters?.migrate_to_chat_id) return `Telegram chat ${chatId}`;
      throw toError(answer);
    },
  };
}

function refusalOf({ ok, text }: Answer): Refusal {
  try {
    return ok ? {} : (JSON.parse(text) ?? {});
  } catch {
    return {};
  }
}

function checkToken(value: unknown): string {
  const token = checkSecret(value, "telegram, token").trim();
  if (/^[\w:-]+$/.test(token)) return token;
  throw configError("telegram, token", 'expected the token alone, like "123456:ABC-DEF".');
}

function checkChat(value: unknown): string | number {
  const chat = checkSecret(typeof value === "number" ? String(value) : value, "telegram, chatId").trim();
  if (/^-?\d{1,16}$/.test(chat)) return Number(chat);
  if (/^@\w+$/.test(chat)) return chat;
  throw configError("telegram, chatId", `expected a number like -1001234567890, or an "@name", not ${shown(value)}.`);
}
