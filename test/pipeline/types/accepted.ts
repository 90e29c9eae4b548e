import { type App, type Collected, type Json, pipeline, Rejection, type Secret, secret } from "millrace";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `typeOf(value).is<Expected>(true)` compiles only if the value has exactly that type. */
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };
declare const app: App;

interface Invoice {
  readonly id: string;
  lines: readonly { price: number; note?: string }[];
}
interface Tree {
  name: string;
  children: Tree[];
}
declare const [invoice, tree, json, mystery, flag]: [Invoice, Tree, Json, unknown, boolean];

pipeline("values")
  .step("interface", () => invoice)
  .step("recursive", async () => ({ tree, json }))
  .step("unknown field", () => ({ mystery, bag: {} as Record<string, unknown> }))
  .step("any field", () => ({ parsed: JSON.parse("1") }))
  .step("secret", () => ({ token: secret("x") }))
  .step("only throws", () => {
    throw new Rejection("no", "No");
  })
  .step("only throws, async", async () => {
    throw new Error("No");
  })
  .step("nothing", async () => {})
  .step("null", () => null)
  .step("sometimes", () => (flag ? { sometimes: 1 } : undefined))
  .step("sometimes null", async () => (flag ? { found: 1 } : null))
  .step("blob", async ({ blobs }) => ({ blob: await blobs.put("x") }))
  .step("any", () => JSON.parse("{}"))
  .step("unknown", async () => mystery)
  .each(
    "unknowns",
    () => [mystery],
    ({ item }) => item,
  )
  .each(
    "anys",
    () => [1],
    () => JSON.parse("1"),
  )
  .step("read", ({ data }) => {
    typeOf(data.id).is<string>(true);
    typeOf(data.tree).is<Tree>(true);
    typeOf(data.mystery).is<unknown>(true);
    typeOf(data.token).is<Secret>(true);
    typeOf(data.sometimes).is<number | undefined>(true);
    typeOf(data.found).is<number | undefined>(true);
    typeOf(data.unknowns).is<unknown[]>(true);
  });

pipeline<{ n: number; kept: string; maybe?: string }>("merges")
  .step("retype", ({ data }) => ({ n: String(data.n) }))
  .step("conditional", { when: ({ data }) => data.n.length > 0 }, () => ({ extra: 1, kept: 1 }))
  .step("fill", () => ({ maybe: "filled" }))
  .step("either", () => (flag ? { kind: "a" as const, a: 1 } : { kind: "b" as const, b: "" }))
  .step("checked", { input: z.object({ outside: z.number() }) }, ({ data }) => ({ seen: data.outside }))
  .each(
    "plain",
    ({ data }) => [data.n],
    ({ item, index }) => item.length + index,
  )
  .each(
    "empty",
    () => [1],
    () => {},
  )
  .each(
    "collected",
    { onItemFailure: "collect" },
    () => [1],
    async ({ item }) => item,
  )
  .each(
    "optional",
    { when: () => flag },
    () => [1],
    ({ item }) => item,
  )
  .waitFor("approval", { schema: z.object({ by: z.string() }) })
  .waitFor("comment", { schema: z.string(), timeout: "1d", onTimeout: "continue" })
  .step("read", async ({ data, once, file }) => {
    typeOf(data.n).is<string>(true);
    typeOf(data.kept).is<string | number>(true);
    typeOf(data.extra).is<number | undefined>(true);
    typeOf(data.maybe).is<string>(true);
    if (data.kind === "a") typeOf(data.a).is<number>(true);
    typeOf(data.plain).is<number[]>(true);
    typeOf(data.empty).is<null[]>(true);
    typeOf(data.collected).is<Collected<number>[]>(true);
    typeOf(data.optional).is<number[] | undefined>(true);
    typeOf(data.approval.by).is<string>(true);
    typeOf(data.comment).is<string | undefined>(true);
    typeOf(file?.size).is<number | undefined>(true);
    typeOf(await once("send", async (key) => key, { recover: () => undefined })).is<string>(true);
  });

pipeline<{ n: number; note?: string; [other: string]: unknown }>("open input")
  .step("retype", () => ({ n: "one" }))
  .step("read", ({ data }) => void typeOf(data.anything).is<unknown>(true));

pipeline<{ n: number; note?: string }>("optional input")
  .step("retype", () => ({ n: "one" }))
  .step("read", ({ data }) => {
    const copy: typeof data = { n: data.n };
    typeOf(copy.note).is<string | undefined>(true);
  });

const doubling = pipeline<{ n: number }>("doubling").step("double", ({ data }) => ({ double: data.n * 2 }));
const input = z.object({ text: z.string(), size: z.number().default(1) });
const whole = pipeline("whole", { input, file: "required" })
  .step("count", ({ data, file }) => ({ n: data.size + file.size }))
  .append(doubling)
  .step("end", ({ data }) => ({ total: data.double + data.n + data.text.length }));

const { id } = await app.submit(whole, { input: { text: "size has a default" } });
typeOf(await app.result(id)).is<{ total: number }>(true);
typeOf((await app.get(id))?.result).is<{ total: number } | undefined>(true);
typeOf(await app.result((await app.submit("whole")).id)).is<unknown>(true);
