/** A chat's items, and the stretch of them that is in the document. */

import { type Signal, signal } from "@preact/signals";
import type { ChatParams, HistoryResult, Item } from "../../protocol";

/** Items beyond this many leave the document, so a long chat costs no more than a short one. */
const DRAWN_LIMIT = 160;
const STEP = 8;

export class Transcript {
  readonly drawn = signal<Signal<Item>[]>([]);
  /** The view sticks to the newest item. */
  readonly following = signal(true);
  /** The item to scroll to. A new object each time, so that the same item can be asked again. */
  readonly target = signal<{ id: string } | undefined>(undefined);
  private items: Signal<Item>[] = [];
  private readonly byId = new Map<string, Signal<Item>>();
  private hasOlder = false;
  private loading?: Promise<void>;
  private first = 0;
  private end = 0;

  constructor(
    page: HistoryResult,
    private readonly fetchOlder: (before: string) => Promise<HistoryResult>,
  ) {
    this.prepend(page);
    this.toEnd();
  }

  get hasEarlier(): boolean {
    return this.first > 0 || this.hasOlder;
  }

  get reachesEnd(): boolean {
    return this.end === this.items.length;
  }

  latest(kind?: Item["kind"]): Item | undefined {
    return this.items.findLast((item) => !kind || item.peek().kind === kind)?.peek();
  }

  apply({ item, append }: ChatParams): void {
    const known = this.byId.get((item ?? append)?.id ?? "");
    if (known) {
      known.value = item ?? { ...known.peek(), text: known.peek().text + append?.text };
    } else if (item && Number(item.id) > Number(this.items.at(-1)?.peek().id ?? -1)) {
      // Ids grow, so any other unknown item is an old one, which comes with its page.
      const { reachesEnd } = this;
      this.items.push(this.track(item));
      if (reachesEnd && (this.following.peek() || this.end - this.first < DRAWN_LIMIT)) {
        this.drawLater();
      }
    }
  }

  async drawEarlier(): Promise<void> {
    if (this.first === 0 && this.hasOlder) await this.loadOlder();
    const first = Math.max(0, this.first - STEP);
    this.draw(first, Math.min(this.end, first + DRAWN_LIMIT));
  }

  drawLater(): void {
    const end = Math.min(this.items.length, this.end + STEP);
    this.draw(Math.max(this.first, end - DRAWN_LIMIT), end);
  }

  toEnd(): void {
    this.following.value = true;
    const end = this.items.length;
    if (!this.reachesEnd || this.first === end) this.draw(Math.max(0, end - STEP), end);
  }

  async reveal(id: string): Promise<void> {
    while (!this.byId.has(id) && this.hasOlder) await this.loadOlder();
    const index = this.items.findIndex((item) => item.peek().id === id);
    if (index < 0) throw new Error("That message is no longer in the chat.");
    this.following.value = false;
    if (index < this.first || index >= this.end) {
      this.draw(index, Math.min(this.items.length, index + STEP));
    }
    this.target.value = { id };
  }

  private loadOlder(): Promise<void> {
    this.loading ??= this.fetchOlder(this.items[0]?.peek().id ?? "")
      .then((page) => this.prepend(page))
      .finally(() => {
        this.loading = undefined;
      });
    return this.loading;
  }

  private prepend({ items, hasOlder }: HistoryResult): void {
    this.items = [...items.map((item) => this.track(item)), ...this.items];
    this.first += items.length;
    this.end += items.length;
    this.hasOlder = hasOlder;
  }

  private track(item: Item): Signal<Item> {
    const tracked = signal(item);
    this.byId.set(item.id, tracked);
    return tracked;
  }

  private draw(first: number, end: number): void {
    if (first === this.first && end === this.end) return;
    this.first = first;
    this.end = end;
    this.drawn.value = this.items.slice(first, end);
  }
}
