import type { InitializeHook, ResolveHook } from "node:module";
import { pathToFileURL } from "node:url";

let files = new Map<string, string>();

/** Node calls it with the names to redirect, and their files. */
export const initialize: InitializeHook<Record<string, string>> = (given) => {
  files = new Map(Object.entries(given));
};

/** Sends each import of this package to the copy that is running. */
export const resolve: ResolveHook = (specifier, context, next) => {
  const file = files.get(specifier);
  return next(file === undefined ? specifier : pathToFileURL(file).href, context);
};
