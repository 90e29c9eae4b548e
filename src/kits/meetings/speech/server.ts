import { errorOfReply, Rejection } from "../../../index.js";
import { call, type Reply, type Service } from "../net/call.js";
import { authorization, complaintOf, isQuotaSpent } from "../net/openai.js";
import { notConfigured } from "../not-configured.js";
import { readReply } from "./server-reply.js";
import type { ServerTranscriber, SpeechEngine, SpeechRequest } from "./transcriber.js";

const CHECK_SECONDS = 8;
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
  const name = `The speech server at ${endpoint.origin}${base}`;
  const within = (seconds: number) => ({ name, timeoutMs: Math.ceil(seconds) * 1000, secrets: [key] });
  const headers = authorization(key);
  const limitSeconds = (duration: number) => 120 + 5 * duration;
  let format = /diarize/.test(model) ? "diarized_json" : /^gpt-.*transcribe/.test(model) ? "json" : "verbose_json";

  async function post(request: SpeechRequest): Promise<string> {
    const asked = format;
    const body = new FormData();
    body.set("file", new Blob([request.audio], { type: "audio/wav" }), "part.wav");
    body.set("model", model);
    body.set("response_format", asked);
    if (asked === "diarized_json") body.set("chunking_strategy", "auto");
    // whisper.cpp assumes English unless told otherwise, and OpenAI refuses "auto".
    if (request.language || isWhisperCpp) body.set("language", request.language ?? "auto");

    const service = within(limitSeconds(request.duration));
    const reply = await call(service, endpoint, { method: "POST", headers, body, signal: request.signal });
    if (reply.ok) return reply.text;
    const refusesFormat = [400, 422].includes(reply.status) && /response.format|verbose_json/i.test(reply.text);
    if (!refusesFormat || asked === "json") throw failureOf(service, reply);
    format = "json";
    return post(request);
  }

  return {
    concurrency,
    limitSeconds,
    async transcribe(request, number) {
      const speech = readReply(await post(request), request, number);
      if (speech) return speech;
      throw notConfigured(`${name} answered with something other than a transcript. ${FIX_ADDRESS}`);
    },
    async check() {
      const [service, models] = [within(CHECK_SECONDS), new URL(endpoint)];
      models.pathname = `${base}/models`;
      const reply = await call(service, models, { headers });
      // Not every server lists its models, and a key may be limited to transcribing.
      if (reply.status === 401 || (reply.status >= 500 && reply.status !== 501)) throw failureOf(service, reply);
      return `${model} at ${endpoint.origin}${base}`;
    },
  };
}

function failureOf(service: Service, reply: Reply): Error {
  const { status } = reply;
  const said = complaintOf(service, reply);
  if (status === 401 || status === 403) return notConfigured(`${said} ${FIX_KEY}`);
  if (status < 400 || status === 404 || status === 405) return notConfigured(`${said} ${FIX_ADDRESS}`);
  if (isQuotaSpent(reply)) return new Rejection("quota-spent", `${said} Add credit, then retry.`);
  if (status !== 413) return errorOfReply(reply, said);
  return new Rejection("too-large", `${said} Raise its limit, or lower partLength and rerun from normalize.`);
}
