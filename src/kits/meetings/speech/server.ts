import { errorOfReply, outboundFetch, Rejection, readStart } from "../../../index.js";
import { tidy } from "../transcripts/segment.js";
import { withDeadline } from "./deadline.js";
import { readReply } from "./server-reply.js";
import type { ServerTranscriber, SpeechEngine, SpeechRequest } from "./transcriber.js";

const LARGEST_REPLY_BYTES = 8 * 1024 * 1024;
const FIX_KEY = "Set MILLRACE_SPEECH_KEY, or the transcriber's key, to one that it accepts.";
const FIX_ADDRESS =
  "Check MILLRACE_SPEECH_URL, or the transcriber's url, which usually ends in /v1 (for whisper.cpp, in /inference), " +
  "and the model's name.";

/** Transcribes on a server with OpenAI's `/audio/transcriptions`. */
export function serverEngine({ url, model: named, key, concurrency = 2 }: ServerTranscriber): SpeechEngine {
  const model = named || "whisper-1";
  const endpoint = new URL(url);
  const base = endpoint.pathname.replace(/(?:\/audio\/transcriptions)?\/*$/, "");
  const isWhisperCpp = base.endsWith("/inference");
  endpoint.pathname = isWhisperCpp ? base : `${base}/audio/transcriptions`;
  const server = `The speech server at ${endpoint.origin}${base}`;
  const withoutKey = (text: string) => (key ? text.replaceAll(key, "[secret]") : text);
  const limitSeconds = (duration: number) => 120 + 5 * duration;
  let format = /diarize/.test(model) ? "diarized_json" : /^gpt-.*transcribe/.test(model) ? "json" : "verbose_json";

  async function call(address: URL, init: RequestInit): Promise<{ reply: Response; text: string }> {
    try {
      const reply = await outboundFetch(address, { ...init, headers: key ? { authorization: `Bearer ${key}` } : {} });
      return { reply, text: (await readStart(reply, LARGEST_REPLY_BYTES)).text };
    } catch (error) {
      const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
      throw new Error(withoutKey(`${server} cannot be reached: ${cause?.message || cause?.code || message}`));
    }
  }

  async function post(request: SpeechRequest, signal: AbortSignal): Promise<string> {
    const asked = format;
    const body = new FormData();
    body.set("file", new Blob([request.audio], { type: "audio/wav" }), "part.wav");
    body.set("model", model);
    body.set("response_format", asked);
    if (asked === "diarized_json") body.set("chunking_strategy", "auto");
    // whisper.cpp assumes English unless told otherwise, and OpenAI refuses "auto".
    if (request.language || isWhisperCpp) body.set("language", request.language ?? "auto");

    const { reply, text } = await call(endpoint, { method: "POST", body, signal });
    if (reply.ok) return text;
    const refusesFormat = [400, 422].includes(reply.status) && /response.format|verbose_json/i.test(text);
    if (!refusesFormat || asked === "json") throw refusal(reply, text);
    format = "json";
    return post(request, signal);
  }

  function refusal(reply: Response, text: string): Error {
    const said = `${server} answered ${reply.status}`;
    // OpenAI quotes part of a wrong key, so its words are left out.
    if (reply.status === 401) return new Rejection("not-configured", `${said}. ${FIX_KEY}`);
    const message = `${said}: ${tidy(withoutKey(messageIn(text)))
      .slice(0, 300)
      .replace(/\.$/, "")}.`;
    if (reply.status === 403) return new Rejection("not-configured", `${message} ${FIX_KEY}`);
    if (reply.status === 404 || reply.status === 405)
      return new Rejection("not-configured", `${message} ${FIX_ADDRESS}`);
    if (text.includes('"insufficient_quota"'))
      return new Rejection("quota-spent", `${message} Add credit, then retry.`);
    if (reply.status !== 413) return errorOfReply(reply, message);
    return new Rejection("too-large", `${message} Raise its limit, or lower partLength and rerun from normalize.`);
  }

  return {
    concurrency,
    limitSeconds,
    async transcribe(request, number) {
      const seconds = limitSeconds(request.duration);
      const late = () => new Error(`${server} gave no answer within ${Math.round(seconds)} s.`);
      const text = await withDeadline(request.signal, seconds, late, (signal) => post(request, signal));
      const speech = readReply(text, request, number);
      if (speech) return speech;
      throw new Rejection(
        "not-configured",
        `${server} answered with something other than a transcript. ${FIX_ADDRESS}`,
      );
    },
    async check() {
      const models = new URL(endpoint);
      models.pathname = `${base}/models`;
      const { reply, text } = await call(models, { signal: AbortSignal.timeout(8000) });
      // Not every server lists its models, and a key may be limited to transcribing.
      if (reply.status === 401 || (reply.status >= 500 && reply.status !== 501)) throw refusal(reply, text);
      return `${model} at ${endpoint.origin}${base}`;
    },
  };
}

function messageIn(body: string): string {
  try {
    const { error, detail } = JSON.parse(body);
    return [error?.message, error, detail].find((part) => typeof part === "string") ?? body;
  } catch {
    return body;
  }
}
