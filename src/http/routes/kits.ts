import type { Kit, KitRoute } from "../../engine/kit.js";
import { Reply, type Route } from "../route.js";

/** The routes that a kit adds. */
export function kitRoutes(kit: Kit): Route[] {
  return kit.routes.map(adopt);
}

function adopt(route: KitRoute): Route {
  const { method, path, summary, query, body, response, status } = route;
  const replies: Route["replies"] = { [status ?? 200]: { description: "Done.", schema: response } };
  if (!status && !response && method !== "GET") replies[204] = { description: "Done, with nothing to return." };
  return {
    method,
    path,
    summary,
    query,
    body,
    scopes: [route.scope ?? (method === "GET" ? "read" : "admin")],
    takesAnyJson: method !== "GET",
    replies,
    async handler({ app, params, query, body, caller }) {
      const outcome = await route.handler({ app, params, query, body, caller });
      return status === undefined ? outcome : new Reply(status, outcome);
    },
  };
}
