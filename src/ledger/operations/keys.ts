import type { KeyLedger, KeyRecord } from "../../engine/contracts/ledger.js";
import type { Session } from "../sql/driver.js";
import type { GroupCommit } from "../sql/group-commit.js";
import { type Query, sql } from "../sql/query.js";
import { fromJson, toJson } from "../sql/rows.js";

/** API keys. */
export function keyLedger(reader: Session, commits: GroupCommit): KeyLedger {
  async function select(condition: Query): Promise<KeyRecord[]> {
    const rows = await reader.all<KeyRecord>(sql`select * from api_keys where ${condition} order by created_at, id`);
    return rows.map((row) => ({ ...row, pipelines: fromJson(row.pipelines) }));
  }

  return {
    add: (key) =>
      commits.write(async (work) => {
        await work.sql.run(sql`
          insert into api_keys (id, name, hash, scope, pipelines, created_at)
          values (${key.id}, ${key.name}, ${key.hash}, ${key.scope}, ${toJson(key.pipelines)}, ${work.now})`);
        return { ...key, createdAt: work.now };
      }),
    list: () => select(sql`true`),
    find: async (hash) => (await select(sql`hash = ${hash}`))[0],
    remove: async (id) =>
      /^\w+$/.test(id) && (await commits.write((work) => work.sql.run(sql`delete from api_keys where id = ${id}`))) > 0,
    exist: async () => (await reader.first(sql`select 1 from api_keys limit 1`)) !== undefined,
  };
}
