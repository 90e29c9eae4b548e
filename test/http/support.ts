import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { pipeline, Rejection, serve } from "../../src/index.js";
import { startApp } from "../support/setups.js";

/** Returns its input, and its file's name, type and text. */
export const echo = pipeline("echo").step("echo", async ({ data, file }) => ({
  data,
  ...(file && { name: file.name, mediaType: file.mediaType, text: String(await file.bytes()) }),
}));

/** Waits for an approval, and fails if that says no. */
export const loans = pipeline("loans", { input: z.object({ amount: z.number() }) })
  .waitFor("approval", { schema: z.object({ ok: z.boolean() }) })
  .step("decide", ({ data }) => {
    if (!data.approval.ok) throw new Rejection("declined", "The loan was declined");
    return { lent: data.amount };
  });

/** A started app behind a server on a free port. */
export async function startServer(site, config = {}) {
  const app = await startApp(site, { pipelines: [echo, loans], ...config });
  const server = await serve(app, { port: 0 });
  onTestFinished(() => server.close());

  /** One request, with its reply read. Redirects are not followed. */
  async function call(method, path, { json, key, headers, ...init } = {}) {
    const response = await fetch(server.url + path, {
      method,
      redirect: "manual",
      headers: {
        ...(json !== undefined && { "content-type": "application/json" }),
        ...(key && { authorization: `Bearer ${key}` }),
        ...headers,
      },
      body: JSON.stringify(json),
      ...init,
    });
    return toReply(response.status, Object.fromEntries(response.headers), await response.text());
  }

  /** A request whose headers and body the test writes itself. */
  function begin(method, path, headers = {}) {
    const outgoing = request(server.url + path, { method, headers, agent: false });
    outgoing.on("error", () => {});
    outgoing.flushHeaders();
    onTestFinished(() => void outgoing.destroy());
    const reply = once(outgoing, "response").then(async ([response]) =>
      toReply(response.statusCode, response.headers, await text(response)),
    );
    reply.catch(() => {});
    return { outgoing, reply };
  }

  const get = (path, options?) => call("GET", path, options);
  const post = (path, options?) => call("POST", path, options);
  return { app, server, call, get, post, begin };
}

/** What a problem reply with this status and code matches. */
export function problem(status, code, members = {}) {
  return {
    status,
    headers: { "content-type": "application/problem+json; charset=utf-8" },
    body: { type: "about:blank", status, code, ...members },
  };
}

function toReply(status, headers, body) {
  const isJson = body !== "" && /json/.test(headers["content-type"]);
  return { status, headers, body: isJson ? JSON.parse(body) : body };
}
