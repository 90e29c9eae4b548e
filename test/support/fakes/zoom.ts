import { createHmac, randomUUID } from "node:crypto";
import { localServer } from "./speech.js";

const DAY_MS = 24 * 3_600_000;

/** The headers with which Zoom sends these bytes. */
export function zoomHeaders(secret, body, nowMs = Date.now()) {
  const timestamp = String(Math.floor(nowMs / 1000));
  const signature = createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex");
  return {
    "content-type": "application/json",
    "x-zm-request-timestamp": timestamp,
    "x-zm-signature": `v0=${signature}`,
  };
}

/**
 * Zoom's downloads, OAuth and recordings API. A download redirects to a store of another origin, which refuses a bearer
 * token. `record(files)` makes a meeting and gives its event. `fault()` may give a download's reply.
 */
export async function fakeZoom({ now = Date.now } = {}) {
  const credentials = { accountId: "account-1", clientId: "client-1", clientSecret: "client-secret-1" };
  const fake = { credentials, downloads: [], fault: () => undefined };
  const [contents, meetings, expiries] = [new Map(), new Map(), new Map()];
  function issue(lifeMs) {
    const token = `token-${randomUUID()}`;
    expiries.set(token, now() + lifeMs);
    return token;
  }

  const store = await localServer(({ url, headers }) => {
    if (headers.authorization) return { status: 400, body: "Only one way to authenticate is allowed" };
    fake.downloads.push(url.pathname.slice(1));
    return { body: Buffer.from(contents.get(url.pathname.slice(1))) };
  });
  const server = await localServer(({ method, url, headers, body }, response) => {
    if (method === "POST" && url.pathname === "/oauth/token") {
      const form = new URLSearchParams(body.toString());
      const isClient = headers.authorization === `Basic ${btoa(`${credentials.clientId}:${credentials.clientSecret}`)}`;
      const isGranted =
        form.get("grant_type") === "account_credentials" && form.get("account_id") === credentials.accountId;
      return isClient && isGranted
        ? { body: { access_token: issue(3_600_000) } }
        : { status: 400, body: { error: "invalid_client" } };
    }
    if (!(expiries.get(headers.authorization?.replace("Bearer ", "")) > now()))
      return { status: 401, body: { code: 124 } };
    // The path is decoded once before it is routed, and repeated slashes are merged.
    const [, uuid] =
      /^\/v2\/meetings\/(.+)\/recordings$/.exec(decodeURIComponent(url.pathname).replace(/\/+/g, "/")) ?? [];
    const meeting = uuid && meetings.get(decodeURIComponent(uuid));
    if (meeting) return { body: meeting };
    const id = url.pathname.replace("/rec/download/", "");
    if (!contents.has(id)) return { status: 404, body: { code: 3301, message: "This recording does not exist." } };
    const fault = fake.fault(response);
    return fault === undefined ? { status: 302, headers: { location: `${store.origin}/${id}` } } : fault;
  });

  function record(files, { event = "recording.completed", ...more } = {}) {
    const listed = files.map(({ content, ...file }) => {
      const id = randomUUID();
      contents.set(id, content);
      const download_url = `${server.origin}/rec/download/${id}`;
      return {
        id,
        file_type: "M4A",
        file_size: Buffer.byteLength(content),
        recording_start: "2026-03-09T18:01:00Z",
        status: "completed",
        download_url,
        ...file,
      };
    });
    const object = {
      uuid: `${randomUUID()}==`,
      id: 85_012_345_678,
      topic: "Họp sprint",
      start_time: "2026-03-09T18:00:00Z",
      timezone: "Asia/Ho_Chi_Minh",
      host_email: "host@example.com",
      password: "meeting-password",
      recording_files: [{ file_type: "TIMELINE", download_url: `${server.origin}/rec/timeline` }, ...listed],
      ...more,
    };
    meetings.set(object.uuid, object);
    return { event, event_ts: now(), download_token: issue(DAY_MS), payload: { object } };
  }
  const account = { credentials, apiUrl: `${server.origin}/v2`, tokenUrl: `${server.origin}/oauth/token` };
  return Object.assign(fake, server, { record, account });
}
