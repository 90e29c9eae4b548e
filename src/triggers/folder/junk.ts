const JUNK = [
  // What desktops, NAS boxes and Git leave behind.
  /^(\.DS_Store|\._.*|__MACOSX|Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|System Volume Information)$/i,
  /^(@eaDir|#recycle|#snapshot|lost\+found|\.git)$/i,
  // Editors' locks and backups.
  /^~\$|^\.~lock\..*#$|~$/,
  // Unfinished transfers.
  /\.(part|partial|filepart|crdownload|download|tmp)$/i,
];

/** Whether a file or folder of this name was left by a program, and is nobody's document. */
export function isJunk(name: string): boolean {
  return JUNK.some((pattern) => pattern.test(name));
}
