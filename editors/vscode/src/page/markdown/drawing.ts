/** Keeps an element in step with growing Markdown, a few milliseconds in each frame. */

import { blocksOf, draw } from "./html";
import { pieceAt, START } from "./pieces";

const FRAME_BUDGET_MS = 6;
/** Text that moves more often reads no better, and the discarded elements make long collections. */
const REST_MS = 50;

const behind = new Set<Drawing>();
let spentMs = 0;
let frameRequested = false;

function work(): void {
  for (const drawing of behind) {
    while (behind.has(drawing) && spentMs < FRAME_BUDGET_MS) {
      const began = performance.now();
      if (!drawing.step()) behind.delete(drawing);
      spentMs += performance.now() - began;
    }
  }
  if (frameRequested) return;
  frameRequested = true;
  // A task of its own after the frame, so that parsing and layout never add up in one.
  requestAnimationFrame(() =>
    setTimeout(() => {
      frameRequested = false;
      spentMs = 0;
      if (behind.size) work();
    }),
  );
}

/** Makes `old` like `next`. What is unchanged stays, with its layout, scrolling and selection. */
function patch<Part extends ChildNode>(old: Part, next: Part): Part {
  if (old.isEqualNode(next)) return old;
  if (!old.cloneNode().isEqualNode(next.cloneNode())) {
    old.replaceWith(next);
    return next;
  }
  const [olds, nexts] = [[...old.childNodes], [...next.childNodes]];
  for (const extra of olds.slice(nexts.length)) extra.remove();
  nexts.forEach((child, index) => {
    const counterpart = olds[index];
    if (counterpart) patch(counterpart, child);
    else old.appendChild(child);
  });
  return old;
}

export class Drawing {
  private text = "";
  private cursor = START;
  private resting?: number;
  /** The blocks of the last piece, which more text may still change. */
  private open: { raw: string; element: Element }[] = [];

  constructor(private readonly root: HTMLElement) {}

  show(text: string): void {
    if (!text.startsWith(this.text)) {
      this.root.replaceChildren();
      clearTimeout(this.resting);
      this.resting = undefined;
      this.cursor = START;
      this.open = [];
    }
    this.text = text;
    if (this.resting === undefined) this.catchUp();
  }

  stop(): void {
    clearTimeout(this.resting);
    behind.delete(this);
  }

  private catchUp(): void {
    const { text } = this;
    this.resting = setTimeout(() => {
      this.resting = undefined;
      if (this.text !== text) this.catchUp();
    }, REST_MS);
    behind.add(this);
    work();
  }

  /** Draws one piece, and says whether there is another. */
  step(): boolean {
    try {
      return this.drawPiece();
    } catch {
      // marked overflows the stack on very deep nesting. The rest is then shown as it is.
      for (const { element } of this.open) element.remove();
      const element = Object.assign(document.createElement("p"), { className: "raw" });
      element.textContent = this.text.slice(this.cursor.offset);
      this.root.append(element);
      this.open = [{ raw: "", element }];
      return false;
    }
  }

  private drawPiece(): boolean {
    const { source, next } = pieceAt(this.text, this.cursor);
    const blocks = blocksOf(source);
    for (const { element } of this.open.slice(blocks.length)) element.remove();

    this.open = blocks.map((block, index) => {
      const old = this.open[index];
      if (old?.raw === block.raw) return old;
      const element = draw(block);
      if (index === 0 && this.cursor.reopening) {
        element.classList.add("continued");
        element.toggleAttribute("data-mid-line", this.text[this.cursor.offset - 1] !== "\n");
      }
      return {
        raw: block.raw,
        element: old ? patch(old.element, element) : this.root.appendChild(element),
      };
    });
    if (!next) return false;
    this.cursor = next;
    this.open = [];
    return true;
  }
}

/** The whole of a code block, which may have been drawn in several pieces. */
export function codeOf(block: Element): string {
  let code = block.textContent;
  for (let part = block.nextElementSibling; part?.matches(".code.continued"); ) {
    code += (part.hasAttribute("data-mid-line") ? "" : "\n") + part.textContent;
    part = part.nextElementSibling;
  }
  return code;
}
