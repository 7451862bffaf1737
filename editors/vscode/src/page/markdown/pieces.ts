/**
 * Cuts Markdown into pieces that can each be drawn alone and quickly.
 *
 * A piece never changes once text has arrived beyond it, so a delta costs at most one piece,
 * however long the reply is. Cuts fall between blocks, and inside one only when it is too long.
 */

import { lexer, type Token } from "marked";

const PIECE_LENGTH = 4000;

export interface Cursor {
  offset: number;
  /** The lines that reopen a code block or table which the last cut went through. */
  reopening: string;
}

export const START: Cursor = { offset: 0, reopening: "" };

/** The piece at `cursor`, and where the next begins, unless this is the last so far. */
export function pieceAt(text: string, cursor: Cursor): { source: string; next?: Cursor } {
  const { offset, reopening } = cursor;
  const source = reopening + text.slice(offset, offset + PIECE_LENGTH);
  if (text.length - offset <= PIECE_LENGTH) return { source };

  const cut = (at: number, lines: string) => ({
    source: source.slice(0, at),
    next: { offset: offset + at - reopening.length, reopening: lines },
  });
  const last = lexer(source).findLast((token) => token.type !== "space");
  const unfinished: Token | undefined = last?.type === "list" ? last.items.at(-1) : last;
  const blockStart = unfinished ? source.lastIndexOf(unfinished.raw.trimEnd()) : -1;
  // The start of the line, because a block's raw text leaves out its indentation.
  const lineStart = source.lastIndexOf("\n", blockStart) + 1;
  if (lineStart > reopening.length) return cut(lineStart, "");

  const gap = ["\n", " "]
    .map((separator) => source.lastIndexOf(separator) + 1)
    .find((at) => at > reopening.length);
  // Without a gap, any place will do but the middle of a surrogate pair.
  const at = gap ?? source.replace(/[\ud800-\udbff]$/, "").length;
  return cut(at, openLines(source.slice(0, at), last).slice(0, PIECE_LENGTH));
}

function openLines(source: string, block: Token | undefined): string {
  if (block?.type === "table") return `${block.raw.split("\n", 2).join("\n")}\n`;
  let open: { line: string; fence: string } | undefined;
  for (const [line, fence = "", rest] of source.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)$/gm)) {
    if (!open) open = { line, fence };
    else if (fence.startsWith(open.fence) && !rest?.trim()) open = undefined;
  }
  return open ? `${open.line}\n` : "";
}
