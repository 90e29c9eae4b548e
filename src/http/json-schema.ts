import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import type { Schema } from "../pipeline/schema.js";

/** A JSON Schema, of the 2020-12 draft. */
export type JsonSchema = Record<string, unknown>;

const OPTIONS = { target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } };

/** What a schema accepts, as JSON Schema, or nothing if its library cannot say. */
export function toJsonSchema(schema: Schema | undefined): JsonSchema | undefined {
  const standard = schema?.["~standard"] as Partial<StandardJSONSchemaV1.Props> | undefined;
  try {
    return standard?.jsonSchema?.input(OPTIONS);
  } catch {
    return undefined;
  }
}

/** The named schemas of an OpenAPI document. A schema's own references must point here once it is embedded. */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};
  /** The source of each schema, by its name. */
  readonly #sources = new Map<string, string>();

  /** The schema as it can stand in the document. */
  embed(schema: Schema | undefined): JsonSchema {
    const { $schema, $defs = {}, ...root } = toJsonSchema(schema) ?? {};
    const definitions = new Map<string, JsonSchema>();
    for (const [name, each] of Object.entries($defs as object)) definitions.set(`#/$defs/${name}`, each);
    if (JSON.stringify([root, $defs]).includes('"$ref":"#"')) definitions.set("#", root);

    const names = new Map([...definitions].map(([pointer, each]) => [pointer, this.#name(pointer, each)]));
    const relocate = (each: JsonSchema): JsonSchema =>
      JSON.parse(JSON.stringify(each), (key, value) =>
        key === "$ref" && names.has(value) ? `#/components/schemas/${names.get(value)}` : value,
      );
    for (const [pointer, each] of definitions) this.schemas[names.get(pointer) as string] = relocate(each);
    return relocate(root);
  }

  /** Equal definitions share a name, and others that ask for the same one are numbered. */
  #name(pointer: string, definition: JsonSchema): string {
    const wanted = pointer === "#" ? "Schema" : pointer.slice("#/$defs/".length).replace(/[^\w.-]/g, "_");
    const source = JSON.stringify(definition);
    let name = wanted;
    for (let count = 2; (this.#sources.get(name) ?? source) !== source; count++) name = `${wanted}${count}`;
    this.#sources.set(name, source);
    return name;
  }
}
