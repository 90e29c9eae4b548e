import { writeFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished } from "vitest";
import { listEndpoints, sync } from "../../src/kits/sync/index.js";
import { startPartner } from "../support/fakes/partner.js";
import { tempFolder } from "../support/folders.js";
import { range, timed } from "../support/runs.js";
import { startApp } from "../support/setups.js";

export const UNITS = "create table units (code varchar(20) primary key, name varchar(30) not null)";

/** Records for `units`, with the codes 001, 002… */
export function units(count) {
  return range(count).map((index) => ({ code: String(index + 1).padStart(3, "0"), name: `Xã ${index + 1}` }));
}

/** A SQLite target with these tables. */
export function sqliteTarget(schema) {
  const file = path.join(tempFolder(), "target.db");
  writeFileSync(file, "");
  const db = new DatabaseSync(file, { timeout: 5000 });
  onTestFinished(() => db.close());
  db.exec(schema);
  const query = (sql, parameters = []) =>
    db
      .prepare(sql)
      .all(...parameters)
      .map((row) => ({ ...row }));
  return { url: `sqlite:${file}`, query };
}

/** A partner, a target and a started app that syncs `/units` into `units`, unless told otherwise. */
export async function syncRig({
  routes,
  schema = UNITS,
  source,
  mapping,
  options,
  config,
  setup,
  tls,
  db,
  pipelines = [],
}) {
  const partner = await startPartner(routes, { tls });
  db ??= sqliteTarget(schema);
  const own = typeof source === "function" ? source(partner) : source;
  const kit = sync({
    target: db.url,
    timezone: "Asia/Ho_Chi_Minh",
    sources: { partner: { baseUrl: partner.url, retry: { attempts: 3, delay: 1 }, ...own } },
    mappings: [{ path: "/units", table: "units", ...mapping }],
    ...options,
  });
  const site = setup ? await setup.site() : { dataDir: tempFolder() };
  const app = await startApp(site, { pipelines: [kit, ...pipelines], ...timed(), ...config });
  const submit = async (input, job) => (await app.submit(kit.job(job), { input })).id;
  return {
    ...{ partner, db, app, site, kit, submit },
    run: async (input, job) => app.wait(await submit(input, job)),
    result: async (input, job) => app.result(await submit(input, job)),
    rows: (table = "units") => db.query(`select * from ${table} order by 1`),
    outcomes: async () => (await listEndpoints(app)).items,
  };
}

/** The text of every alert that has been raised. */
export function alertChannel() {
  const texts = [];
  const ops = ({ title, text }) => void texts.push(`${title}\n${text}`);
  return { texts, config: { channels: { ops }, alerts: { to: ["ops"] } } };
}
