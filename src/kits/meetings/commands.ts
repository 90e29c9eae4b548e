import { Readable } from "node:stream";
import type { CommandContext, KitCommand } from "../../index.js";
import { evaluateCommand } from "./evaluation/command.js";
import { meetingStore, noSuchMeeting } from "./store/meeting-store.js";
import { summaryMessage } from "./writing/messages.js";

const text = (option: CommandContext["options"][string]) => (typeof option === "string" ? option : undefined);

/** A command that writes one of a meeting's files to standard output. */
function exporting(word: string, description: string, format: "minutes" | "vtt"): KitCommand {
  return {
    name: `meetings ${word}`,
    description,
    arguments: "<id>",
    async run({ app, args: [id = ""], options, print, write }) {
      const content = await meetingStore(app)[format](id);
      if (options.json) print({ id, [word]: content }, "");
      else await write(Readable.from([content]));
    },
  };
}

/** The kit's commands. */
export const commands: readonly KitCommand[] = [
  {
    name: "meetings list",
    description: "List the stored meetings, newest first",
    options: [
      { flags: "--unclear", description: "only those with an item that needs an answer" },
      { flags: "--pipeline <name>", description: "only this pipeline's meetings" },
      { flags: "--limit <n>", description: "how many to show (default: 50)" },
      { flags: "--cursor <cursor>", description: "go on from an earlier page" },
    ],
    async run({ app, options: { unclear, pipeline, limit = "50", cursor, json }, table, print }) {
      const filter = { unclear: unclear === true, pipeline: text(pipeline) };
      const page = await meetingStore(app).list({ ...filter, limit: Number(limit), cursor: text(cursor) });
      const rows = page.items.map((each) => [
        each.id,
        each.date,
        `${each.itemCount}`,
        `${each.unclearCount}`,
        each.title,
      ]);
      table(page, ["ID", "DATE", "ITEMS", "UNCLEAR", "TITLE"], rows);
      if (page.nextCursor && !json) print(null, `There are more: add --cursor ${page.nextCursor}`);
    },
  },
  {
    name: "meetings show",
    description: "Show a meeting's summary and items",
    arguments: "<id>",
    async run({ app, args: [id = ""], print }) {
      const meeting = await meetingStore(app).get(id);
      if (!meeting) throw noSuchMeeting(id);
      const { title, text } = summaryMessage(meeting);
      print(meeting, `${title}\n\n${text}`);
    },
  },
  exporting("minutes", "Write a meeting's minutes to standard output, in Markdown", "minutes"),
  exporting("transcript", "Write a meeting's transcript to standard output, in WebVTT", "vtt"),
  {
    name: "meetings answer",
    description: "Give an unclear item its owner and make its card, or drop it",
    arguments: "<id> <item>",
    options: [
      { flags: "--owner <name>", description: "who will do it" },
      { flags: "--due <day>", description: 'such as 2026-03-13 or "next Friday"' },
      { flags: "--title <text>", description: "a better title" },
      { flags: "--drop", description: "it is not a task" },
      { flags: "--no-wait", description: "leave the run to a server or worker" },
    ],
    async run({ app, args: [id = "", number], options: { owner, due, title, drop, wait }, print, workOn }) {
      const answer = { owner: text(owner), due: text(due), title: text(title), drop: drop === true || undefined };
      const { runId } = await meetingStore(app).answer(id, Number(number), answer);
      if (wait) await workOn([runId]);
      else print({ runId }, `Run ${runId} is queued for a server or worker.`);
    },
  },
  {
    name: "meetings delete",
    description: "Erase meetings, with their minutes, transcripts, items, runs and recordings",
    arguments: "<ids...>",
    async run({ app, args: ids, print }) {
      const store = meetingStore(app);
      for (const id of ids) await store.delete(id).then(() => print({ id, deleted: true }, `Erased meeting ${id}.`));
    },
  },
  evaluateCommand,
];
