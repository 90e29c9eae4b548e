import type { z } from "zod";
import { parseJson } from "../net/call.js";

const MOST_OPENINGS = 50;

/** The validated value in a model's reply, or what is wrong with the reply. */
export function readAnswer<Value>(content: string, shape: z.ZodType<Value>): { value: Value } | { fault: string } {
  // Thoughts may hold drafts of the answer, so only what follows them counts.
  const spoken = content.replace(/^[\s\S]*<\/think(?:ing)?>/, "").replace(/<think(?:ing)?>[\s\S]*$/, "");
  const json = parseJson(content) ?? lastObjectIn(spoken);
  if (json === undefined) return { fault: "It was not valid JSON." };
  const { data, error } = shape.safeParse(json);
  if (!error) return { value: data };
  const issues = error.issues.slice(0, 3).map(({ path, message }) => `${path.join(".") || "the reply"}: ${message}`);
  return { fault: `It did not fit the schema (${issues.join("; ")}).` };
}

/** The object that ends at the text's last brace, whatever prose or code fence surrounds it. */
function lastObjectIn(text: string): unknown {
  const end = text.lastIndexOf("}") + 1;
  for (const { index } of [...text.matchAll(/\{/g)].slice(0, MOST_OPENINGS)) {
    const json = parseJson(text.slice(index, end));
    if (json !== undefined) return json;
  }
  return undefined;
}
