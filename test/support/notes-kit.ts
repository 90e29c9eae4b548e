import { defineKit } from "../../src/index.js";

/** Makes the table `notes`. */
export const createNotes = (tx) => tx.db().schema.createTable("notes").addColumn("text", "text").execute();

/** A kit with the one table `notes`. */
export function notesKit(...pipelines) {
  return defineKit({ name: "notes", pipelines, migrations: [createNotes] });
}

/** A commit hook that adds a note. */
export const addNote = (text) => (tx) => tx.db().insertInto("notes").values({ text }).execute();

/** The texts of all notes, sorted. */
export async function notesIn(database) {
  const rows = await database.db().selectFrom("notes").select("text").execute();
  return rows.map(({ text }) => text).sort();
}
