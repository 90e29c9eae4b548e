import { z } from "zod";
import { checkOptions, configError, shown, suggest } from "../../../index.js";
import { isPlainHttpUrl } from "../net/urls.js";
import { notConfigured } from "../not-configured.js";
import { isSameFullName } from "../people/names.js";
import type { Person } from "../people/roster.js";
import { fold, shortened } from "../text/words.js";
import { markdownText } from "../writing/markdown-text.js";
import type { NewCard, Tracker } from "./tracker.js";
import { TrelloApi } from "./trello-api.js";

/** Trello takes 16,384 characters, and the marker comes after. */
const LONGEST_DESCRIPTION = 16_000;

const namedThings = z.array(z.object({ id: z.string(), name: z.string() }));
const members = z.array(z.object({ id: z.string(), fullName: z.string().nullish(), username: z.string().nullish() }));
const createdCard = z.object({ id: z.string(), shortUrl: z.string().nullish() });

/** The options of `trello`. A missing key, token or board fails the step that needs it, as `not-configured`. */
export interface TrelloOptions {
  key: string | undefined;
  /** It needs read and write access. */
  token: string | undefined;
  /** The board's id, short link or URL. */
  board: string | undefined;
  /** The name or id of the list that new cards go in. Default: the board's first. */
  list?: string;
  /** The names or ids of labels for each card. */
  labels?: readonly string[];
  /** The names or ids of lists whose cards are finished. Default: `Done`, `Xong` and `Hoàn thành`. */
  doneLists?: readonly string[];
  /** Default: `https://api.trello.com/1`. */
  apiUrl?: string;
}

/** A Trello board as the tracker. */
export function trello(options: TrelloOptions): Tracker {
  checkTrelloOptions(options);
  const { list, labels = [], doneLists = ["Done", "Xong", "Hoàn thành"] } = options;
  const api = new TrelloApi(options.apiUrl ?? "https://api.trello.com/1", options.key, options.token);
  const board = () => boardId(options.board);
  const read = <Value>(part: string, shape: z.ZodType<Value>, signal?: AbortSignal) =>
    api.request(["GET", `boards/${board()}/${part}`], {}, shape, signal);

  async function destination(signal?: AbortSignal) {
    const lists = await read("lists", namedThings, signal);
    const known = labels.length > 0 ? await read("labels", namedThings, signal) : [];
    const chosen = pick("list", list ?? lists[0]?.id ?? "To Do", lists);
    return { list: chosen, labelIds: labels.map((label) => pick("label", label, known).id) };
  }

  return {
    async create(card, { signal }) {
      const { list, labelIds } = await destination(signal);
      const member = memberFor(card.owner, await read("members", members, signal));
      const fields = {
        idList: list.id,
        name: card.title,
        desc: descriptionOf(card),
        pos: "bottom",
        ...(card.dueAt && { due: card.dueAt }),
        ...(member && { idMembers: member }),
        ...(labelIds.length > 0 && { idLabels: labelIds.join(",") }),
      };
      const { id, shortUrl } = await api.request(["POST", "cards"], fields, createdCard, signal);
      return { id, url: shortUrl };
    },
    async find(marker, { signal }) {
      for await (const { id, desc, shortUrl } of api.cards(board(), signal)) {
        if (desc.split(/[^\w-]+/).includes(marker)) return { id, url: shortUrl };
      }
      return undefined;
    },
    async finished(ids, { signal }) {
      const lists = await read("lists", namedThings, signal);
      // The cards of an archived list are not marked as archived themselves.
      const active = lists.filter((each) => !doneLists.some((done) => isNamed(each, done))).map(({ id }) => id);
      const finished = new Set(ids);
      for await (const card of api.cards(board(), signal)) {
        if (!card.closed && !card.dueComplete && active.includes(card.idList)) finished.delete(card.id);
      }
      return [...finished];
    },
    check: async () => `cards go in the list ${shown((await destination()).list.name)} of Trello board ${board()}`,
  };
}

function descriptionOf({ description, marker }: NewCard): string {
  return `${shortened(description.split("\n").map(markdownText).join("\n\n"), LONGEST_DESCRIPTION)}\n\n\`${marker}\``;
}

/** Someone who is not on the board would fail the whole card, so they are only named in its description. */
function memberFor({ name, account }: Person, board: z.infer<typeof members>): string | undefined {
  const wanted = account?.replace(/^@/, "").toLowerCase();
  const found = board.filter(({ id, username, fullName }) =>
    wanted ? [id, username?.toLowerCase()].includes(wanted) : isSameFullName(fullName ?? "", name),
  );
  return found.length === 1 ? found[0]?.id : undefined;
}

type Named = z.infer<typeof namedThings>[number];

function isNamed({ id, name }: Named, wanted: string): boolean {
  return id === wanted || fold(name).trim() === fold(wanted).trim();
}

function pick(kind: string, wanted: string, choices: readonly Named[]): Named {
  const found = choices.find(({ name }) => name === wanted) ?? choices.find((choice) => isNamed(choice, wanted));
  if (found) return found;
  const names = choices.map(({ name }) => name).filter(Boolean);
  throw notConfigured(`The Trello board has no ${kind} ${shown(wanted)}. ${suggest(wanted, names)}`);
}

function boardId(board = ""): string {
  const id = /^(?:https?:\/\/[^/]+\/b\/(\w+)(?:[/?#].*)?|[\w-]+)$/.exec(board.trim());
  if (id) return id[1] ?? id[0];
  throw notConfigured(`trello({ board }) needs the board's URL, short link or id, not ${shown(board)}.`);
}

function checkTrelloOptions(options: TrelloOptions): void {
  checkOptions(options, ["key", "token", "board", "list", "labels", "doneLists", "apiUrl"], "trello()");
  for (const name of ["key", "token", "board", "list"] as const) {
    if (typeof (options[name] ?? "") !== "string") throw configError(`trello(), ${name}`, "expected text.");
  }
  for (const name of ["labels", "doneLists"] as const) {
    if (z.array(z.string()).optional().safeParse(options[name]).success) continue;
    throw configError(`trello(), ${name}`, `expected a list of names, not ${shown(options[name])}.`);
  }
  if (options.apiUrl !== undefined && !isPlainHttpUrl(options.apiUrl)) {
    throw configError("trello(), apiUrl", "expected an address such as https://api.trello.com/1.");
  }
}
