/** What an item must come after, by the places of other items. */
export interface Needs {
  /** Asked for by the user. A circle of these is a mistake. */
  firm: readonly number[];
  /** Taken from foreign keys. One that would close a circle is dropped, as tables may well refer to each other. */
  likely: readonly number[];
}

/** An item in its turn. `waitsFor` holds the items before it that it needs, by their places in the new order. */
export interface Turn {
  index: number;
  waitsFor: number[];
  isInCircle: boolean;
}

/** Puts each item after those that it needs, and otherwise keeps their order. */
export function inOrder(needs: readonly Needs[]): Turn[] {
  const edges = needs.map(() => new Set<number>());
  const inCircle = new Set<number>();
  const reaches = (from: number, to: number): boolean => {
    const found = new Set([from]);
    for (const each of found) for (const next of edges[each] ?? []) found.add(next);
    return found.has(to);
  };
  for (const kind of ["firm", "likely"] as const) {
    for (const [index, need] of needs.entries()) {
      for (const other of need[kind].filter((each) => each !== index)) {
        if (!reaches(other, index)) edges[index]?.add(other);
        else if (kind === "firm") inCircle.add(index);
      }
    }
  }

  const places = new Map<number, number>();
  const place = (index: number): number => {
    if (!places.has(index)) for (const other of edges[index] ?? []) place(other);
    if (!places.has(index)) places.set(index, places.size);
    return places.get(index) as number;
  };
  for (const index of needs.keys()) place(index);
  return [...places.keys()].map((index) => ({
    index,
    waitsFor: [...(edges[index] ?? [])].map(place),
    isInCircle: inCircle.has(index),
  }));
}
