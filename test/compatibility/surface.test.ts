// Programs, scripts and clients are written against these lists. A line may be added, and never taken away.
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { addKitCommands } from "../../src/cli/commands/kits.js";
import { createProgram } from "../../src/cli/program.js";
import { pipeline } from "../../src/index.js";
import { documents } from "../../src/kits/documents/index.js";
import { meetings } from "../../src/kits/meetings/index.js";
import { sync } from "../../src/kits/sync/index.js";
import { ROOT } from "../cli/cli.js";
import { startServer } from "../http/support.js";
import { setups } from "../support/setups.js";

const lines = (items) => `${[...new Set(items)].sort().join("\n")}\n`;

async function serveAllKits(...more) {
  const sources = { partner: { baseUrl: "https://partner.invalid" } };
  const pipelines = [documents(), meetings(), sync({ target: "sqlite:unused.db", sources, mappings: [] }), ...more];
  return startServer(await setups[0].site(), { pipelines });
}

/** The names, of values and of types, that a declaration file exports. */
function exportsOf(file) {
  const text = readFileSync(file, "utf8");
  const listed = [...text.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, names]) => names.split(","));
  const declared = [
    ...text.matchAll(/^export (?:declare )?(?:abstract |async )?(?:function|class|const|interface|type) (\w+)/gm),
  ];
  const passedOn = [...text.matchAll(/^export (?:type )?\* from "(.+)\.js"/gm)];
  return [
    ...listed.flatMap((name) => name.match(/\w+(?=\s*$)/) ?? []),
    ...declared.map(([, name]) => name),
    ...passedOn.flatMap(([, from]) => exportsOf(path.join(path.dirname(file), `${from}.d.ts`))),
  ];
}

/** The dotted paths of an object's members, and of those of its plain parts. */
function membersOf(name, object, parts = []) {
  return Object.keys(object).flatMap((key) => [
    `${name}.${key}`,
    ...(parts.includes(key) ? membersOf(`${name}.${key}`, object[key]) : []),
  ]);
}

test("the library's exports, the app's members and a step's context", async () => {
  const { exports } = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8"));
  const exported = Object.entries(exports).flatMap(([entry, { types }]) =>
    types ? exportsOf(path.join(ROOT, types)).map((name) => `${path.posix.join("millrace", entry)}: ${name}`) : [],
  );
  const probe = pipeline("probe").step("look", (context) => ({ members: membersOf("context", context, ["blobs"]) }));
  const { app } = await serveAllKits(probe);
  const { members } = await app.result((await app.submit(probe)).id);
  const own = membersOf("app", app, ["alerts", "batches", "deadLetters", "keys", "schedules", "store"]);
  await expect(lines([...exported, ...own, ...members, ...membersOf("pipeline", probe)])).toMatchFileSnapshot(
    "surface/library.txt",
  );
});

test("the routes, with their parameters and replies", async () => {
  const { paths } = (await (await serveAllKits()).get("/openapi.json")).body;
  const routes = Object.entries(paths).flatMap(([route, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [], responses }]) => {
      const named = `${route} ${method.toUpperCase()}`;
      const taken = parameters.filter((each) => each.in !== "path").map((each) => `${named} ${each.in} ${each.name}`);
      return [`${named} → ${Object.keys(responses).join(" ")}`, ...taken];
    }),
  );
  await expect(lines(routes)).toMatchFileSnapshot("surface/routes.txt");
});

test("the commands, with their arguments and flags", async () => {
  const { program, cli } = createProgram();
  addKitCommands(program, cli, (await serveAllKits()).app.settings, "search");
  const usesOf = (command, parent) => {
    const name = `${parent} ${command.name()}`.trim();
    const taken = command.registeredArguments.map((each) =>
      each.required ? ` <${each.name()}>` : ` [${each.name()}]`,
    );
    return [
      name + taken.join(""),
      ...command.options.map(({ flags }) => `${name} ${flags}`),
      ...command.commands.flatMap((each) => usesOf(each, name)),
    ];
  };
  await expect(lines(usesOf(program, ""))).toMatchFileSnapshot("surface/commands.txt");
});
