import { defineKit } from "../../index.js";
import { commands } from "./commands.js";
import { routes } from "./routes.js";
import { INDEX_TABLES, rebuildIndex } from "./search/search-index.js";
import { migrations } from "./store/tables.js";

/** The store's tables, routes and commands. Every documents pipeline of an app shares them. */
export const kit = defineKit({
  name: "documents",
  migrations,
  derived: { tables: INDEX_TABLES, rebuild: rebuildIndex },
  routes,
  commands,
});
