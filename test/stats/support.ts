/** Every item of a list, read `limit` at a time. */
export async function allPages(read, limit = 1000) {
  const items = [];
  let cursor = null;
  do {
    const page = await read({ limit, cursor });
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}
