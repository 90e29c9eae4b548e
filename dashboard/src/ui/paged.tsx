import { ChevronRight, ChevronsLeft } from "lucide-react";
import type { Page } from "millrace";
import { type ReactNode, useState } from "react";
import { useResource } from "../api/resource";
import { phrases } from "../language/language";
import { type Query, useQuery, withQuery } from "../routing/location";
import { Loaded } from "./states";

const PAGE_SIZE = 25;

const t = phrases({
  pages: ["Pages", "Phân trang"],
  first: ["First page", "Trang đầu"],
  next: ["Next page", "Trang sau"],
});

interface PagedProps<Item> {
  path: string;
  query?: Query;
  pace?: number;
  empty: ReactNode;
  children(items: Item[]): ReactNode;
}

type Position = { cursor: string | undefined; onMove(cursor: string | undefined): void };

/** A view's main list. Its page is part of the URL. */
export function Paged<Item>(props: PagedProps<Item>) {
  const [{ cursor }, setQuery] = useQuery();
  function move(to: string | undefined) {
    setQuery({ cursor: to });
    scrollTo(0, 0);
  }
  return <List {...props} cursor={cursor} onMove={move} />;
}

/** A list within a view. It keeps its page to itself, and starts again when its filter changes. */
export function PagedPart<Item>(props: PagedProps<Item>) {
  const list = withQuery(props.path, props.query);
  const [place, setPlace] = useState<{ list: string; cursor?: string }>({ list });
  const cursor = place.list === list ? place.cursor : undefined;
  return <List {...props} cursor={cursor} onMove={(to) => setPlace({ list, cursor: to })} />;
}

function List<Item>({ path, query, pace, empty, children, cursor, onMove }: PagedProps<Item> & Position) {
  const page = useResource<Page<Item>>(withQuery(path, { limit: PAGE_SIZE, ...query, cursor }), pace);
  return (
    <Loaded resource={page}>
      {({ items, nextCursor }) => (
        <>
          {items.length > 0 ? children(items) : empty}
          {(cursor || nextCursor) && (
            <nav className="pager" aria-label={t.pages}>
              <button type="button" className="button" disabled={!cursor} onClick={() => onMove(undefined)}>
                <ChevronsLeft />
                {t.first}
              </button>
              <button
                type="button"
                className="button"
                disabled={!nextCursor}
                onClick={() => onMove(nextCursor ?? undefined)}
              >
                {t.next}
                <ChevronRight />
              </button>
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}
