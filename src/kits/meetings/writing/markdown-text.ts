const WORD_JOINER = "\u2060";

/** One line of text for a Markdown page, where it makes no markup, link or mention. */
export function markdownText(line: string): string {
  return line
    .replace(/[\\`*_[\]<>|~&]|^[#+=-]/g, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2")
    .replace(/@|:(?=\/\/)|\bwww(?=\.)/gi, `$&${WORD_JOINER}`);
}
