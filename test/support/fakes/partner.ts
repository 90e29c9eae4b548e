import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const REPLY = Symbol("reply");

/** A reply with its own status or headers. A body that is not text or bytes is sent as JSON. */
export function reply(status, body = "", headers = {}) {
  return { [REPLY]: true, status, body, headers };
}

/**
 * A partner's API on a free loopback port. `routes` holds, by path, a reply or a function of the request
 * (`{ path, method, query, headers, body, response }`). Tests may change it as they go.
 */
export async function startPartner(routes, { tls } = {}) {
  const requests = [];
  async function handle(incoming, response) {
    const url = new URL(incoming.url, "http://partner");
    const raw = await text(incoming);
    const isJson = incoming.headers["content-type"]?.includes("json");
    const { method, headers } = incoming;
    const request = {
      ...{ path: url.pathname, method, headers, raw, at: Date.now() },
      query: Object.fromEntries(url.searchParams),
      body: isJson ? JSON.parse(raw) : Object.fromEntries(new URLSearchParams(raw)),
    };
    requests.push(request);
    const route = routes[url.pathname] ?? reply(404, { message: "No such catalogue" });
    const answer = typeof route === "function" ? await route({ ...request, response }) : route;
    if (response.headersSent || response.destroyed) return;
    const { status, body, headers: own } = answer?.[REPLY] ? answer : reply(200, answer);
    response.writeHead(status, { "content-type": "application/json", ...own });
    response.end(typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body));
  }

  const serve = (incoming, response) => handle(incoming, response).catch(() => response.destroy());
  const server = tls ? createTlsServer(tls, serve) : createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return {
    url: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`,
    routes,
    requests,
    /** The requests for one path. */
    asked: (path) => requests.filter((request) => request.path === path),
  };
}

/** Serves records by `page` (from 1) and `size`, wrapped in `data`. */
export function paged(records, extra = {}) {
  return ({ query }) => {
    const size = Number(query.size ?? 10);
    const start = (Number(query.page ?? 1) - 1) * size;
    return { data: records.slice(start, start + size), ...extra };
  };
}

/** An OAuth2 server whose tokens stop working after `uses` requests, long before the hour that it promises. */
export function tokenServer({ id = "portal", secret = "client-secret", uses = Number.POSITIVE_INFINITY, place } = {}) {
  const left = new Map();
  const basic = `Basic ${Buffer.from(`${id}:${secret}`).toString("base64")}`;
  return {
    issued: () => [...left.keys()],
    expireAll() {
      for (const token of left.keys()) left.set(token, 0);
    },
    route({ method, headers, body }) {
      const inHeader = place !== "body" && headers.authorization === basic;
      const inBody = body.client_id === id && body.client_secret === secret;
      if (method !== "POST" || body.grant_type !== "client_credentials")
        return reply(400, { error: "invalid_request" });
      if (!inHeader && !inBody) return reply(401, { error: "invalid_client" });
      const token = `access-token-${left.size + 1}`;
      left.set(token, uses);
      return { access_token: token, token_type: "Bearer", expires_in: 3600 };
    },
    /** Puts a route behind these tokens. */
    guard: (route) => (request) => {
      const token = request.headers.authorization?.replace("Bearer ", "");
      if (!(left.get(token) > 0)) return reply(401, { message: `The token ${token} has expired` });
      left.set(token, left.get(token) - 1);
      return route(request);
    },
  };
}
