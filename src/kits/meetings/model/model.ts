import { z } from "zod";
import { type JsonObject, Rejection } from "../../../index.js";
import { excerpt } from "../net/call.js";
import { notConfigured } from "../not-configured.js";
import { readAnswer } from "./answer.js";
import { adapted, bodyOf, COMMON_DIALECT, type Prompt } from "./dialect.js";
import type { Endpoint } from "./options.js";
import { failureOf, modelName, Overlong, request } from "./server.js";

/** A model that has gone wrong at temperature 0 would only go the same way again. */
const TEMPERATURES = [0, 0.4, 0.8];
const LONGEST_REPLY_TOKENS = 4096;
const INSTRUCTION_TOKENS = 500;
/** Vietnamese comes to about 3 bytes a token, and English to over 4. No prose comes to 7. */
const BYTES_A_TOKEN = { least: 3, impossible: 7 };
/** No server cuts a prompt shorter than this, so a lower count is a cache's doing, or a guess. */
const SHORTEST_CUT_TOKENS = 1000;

const completion = z.object({
  choices: z.array(
    z.object({
      message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
      finish_reason: z.string().nullish(),
    }),
  ),
  usage: z.object({ prompt_tokens: z.number().nullish() }).nullish(),
});

/** Something to ask a model, and the form of its answer. */
export interface Question<Value> {
  name: string;
  system: string;
  /** An exchange to show before the real one. */
  example?: { user: string; reply: string };
  user: string;
  /** What the server is asked to enforce. */
  schema: JsonObject;
  /** What the answer is checked against, whatever the server did. */
  shape: z.ZodType<Value>;
}

/** A language model, for the length of one attempt. */
export class Model {
  /** The longest reply that a first try allows. */
  readonly replyTokens: number;
  /** The most material, in UTF-8 bytes, that fits in a request beside the instructions and the reply. */
  readonly roomBytes: number;
  readonly #endpoint: Endpoint;
  readonly #signal: AbortSignal | undefined;
  #name: string | undefined;
  #dialect = COMMON_DIALECT;

  constructor(endpoint: Endpoint, signal?: AbortSignal) {
    this.#endpoint = endpoint;
    this.#signal = signal;
    this.replyTokens = Math.min(Math.floor(endpoint.contextTokens / 3), LONGEST_REPLY_TOKENS);
    this.roomBytes = (endpoint.contextTokens - this.replyTokens - INSTRUCTION_TOKENS) * BYTES_A_TOKEN.least;
  }

  /** The model's name on its server. */
  async name(): Promise<string> {
    this.#name ??= await modelName(this.#endpoint, this.#signal);
    return this.#name;
  }

  /** The validated answer. A reply that holds none is asked for again, with its fault. Throws `Overlong`. */
  async ask<Value>({ name, system, example, user, schema, shape }: Question<Value>): Promise<Value> {
    const { service } = this.#endpoint;
    const shown: Prompt["messages"] = example
      ? [
          { role: "user", content: example.user },
          { role: "assistant", content: example.reply },
        ]
      : [];
    let replyTokens = this.replyTokens;
    let fault = "";
    for (const temperature of TEMPERATURES) {
      const reminder = fault && `\n\nYour last reply could not be used. ${fault} Reply with the JSON object alone.`;
      const messages: Prompt["messages"] = [
        { role: "system", content: system },
        ...shown,
        { role: "user", content: user + reminder },
      ];
      const { message, finish_reason } = await this.#complete({ messages, name, schema, replyTokens, temperature });
      if (message.refusal || finish_reason === "content_filter") {
        const reason = excerpt(service, message.refusal || "its content filter stopped the reply.");
        throw new Rejection("model-refused", `${service.name} refused: ${reason}`);
      }
      const isCut = finish_reason === "length";
      const answer = isCut ? { fault: "It was cut off: be brief." } : readAnswer(message.content ?? "", shape);
      if ("value" in answer) return answer.value;
      fault = answer.fault;
      // A reasoning model may have spent all of it on thoughts.
      if (isCut) replyTokens *= 2;
    }
    throw new Rejection(
      "model-reply",
      `${service.name} gave no usable reply in ${TEMPERATURES.length} tries. ${fault} Retry, or choose another model.`,
    );
  }

  async #complete(prompt: Prompt): Promise<z.infer<typeof completion>["choices"][number]> {
    const endpoint = this.#endpoint;
    const body = { model: await this.name(), ...bodyOf(prompt, this.#dialect), ...endpoint.parameters };
    const reply = await request(endpoint, "chat/completions", body, this.#signal);
    // llama.cpp answers 500 when it cannot parse its own model's words. That is a bad reply, and no outage.
    if (reply.status === 500 && reply.text.includes("Failed to parse input")) return { message: {} };
    if (!reply.ok) {
      const failure = failureOf(endpoint, reply);
      const isComplaint = [400, 422].includes(reply.status) && !(failure instanceof Overlong);
      const dialect = isComplaint ? adapted(this.#dialect, reply.text) : undefined;
      if (!dialect) throw failure;
      this.#dialect = dialect;
      return this.#complete(prompt);
    }
    const { choices = [], usage } = completion.safeParse(reply.json).data ?? {};
    if (!choices[0]) {
      const said = `${endpoint.service.name} sent no chat completion, but: ${excerpt(endpoint.service, reply.text)}`;
      throw reply.text.trimStart().startsWith("<") ? notConfigured(`${said} Check MILLRACE_LLM_URL.`) : new Error(said);
    }
    if (wasCut(prompt, usage?.prompt_tokens ?? 0)) throw new Overlong(endpoint);
    return choices[0];
  }
}

/** Ollama drops what does not fit with no error. Only its count of the prompt's tokens gives that away. */
function wasCut({ messages }: Prompt, promptTokens: number): boolean {
  const bytes = Buffer.byteLength(messages.map(({ content }) => content).join(""));
  return promptTokens >= SHORTEST_CUT_TOKENS && bytes / promptTokens > BYTES_A_TOKEN.impossible;
}
