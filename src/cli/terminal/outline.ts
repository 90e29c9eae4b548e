import { oneLine } from "./text.js";

/** A JSON value as an indented outline, in which text keeps its line breaks. It is for reading, not for parsing. */
export function outline(value: unknown): string {
  return linesOf(value).join("\n");
}

function linesOf(value: unknown): string[] {
  if (typeof value === "string") return value === "" ? ['""'] : value.trimEnd().split(/\r?\n/);
  if (!hasParts(value)) return [JSON.stringify(value ?? null)];
  if (Array.isArray(value)) {
    return value.flatMap((item) => linesOf(item).map((line, index) => `${index === 0 ? "- " : "  "}${line}`));
  }
  return Object.entries(value).flatMap(([name, part]) => {
    const lines = linesOf(part);
    if (lines.length === 1 && !hasParts(part)) return [`${oneLine(name)}: ${lines[0]}`];
    return [`${oneLine(name)}:`, ...lines.map((line) => `  ${line}`.trimEnd())];
  });
}

function hasParts(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}
