import { Store, useStore } from "../store";

/** Where the server is mounted. The page's `<base>` is relative, so it is fixed before the address first changes. */
export const ROOT = new URL(document.baseURI);
document.querySelector("base")?.setAttribute("href", ROOT.href);

const address = new Store(location.href);
addEventListener("popstate", () => address.set(location.href));

/** A query's values. Those that are missing or empty are left out. */
export type Query = Record<string, string | number | boolean | null | undefined>;

/** A path from the root, with each value encoded: ``at`runs/${id}` ``. */
export function at(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** The path with a query. */
export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return search ? `${path}?${search}` : path;
}

/** Shows another view, without loading the page again. */
export function navigate(to: string, { replace = false } = {}): void {
  const url = new URL(to, ROOT);
  const isNewPage = url.pathname !== location.pathname;
  history[replace ? "replaceState" : "pushState"](null, "", url);
  address.set(url.href);
  if (isNewPage) scrollTo(0, 0);
}

/** The parts of the current path, below the root. */
export function usePath(): string[] {
  const { pathname } = new URL(useStore(address));
  return pathname.slice(ROOT.pathname.length).split("/").filter(Boolean).map(decodeURIComponent);
}

/** The current query, and a way to change it. A change of filter starts again from the first page. */
export function useQuery(): [Record<string, string | undefined>, (changes: Query, how?: { replace: boolean }) => void] {
  const query = Object.fromEntries(new URL(useStore(address)).searchParams);
  return [query, changeQuery];
}

function changeQuery(changes: Query, how?: { replace: boolean }): void {
  const current = Object.fromEntries(new URLSearchParams(location.search));
  navigate(withQuery(location.pathname, { ...current, cursor: undefined, ...changes }), how);
}
