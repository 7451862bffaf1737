/** The server's questions that wait for an answer. They outlive the page that shows them. */

import { EventEmitter } from "vscode";
import type { PendingAsk } from "../messages";
import type { AskResult } from "../protocol";
import type { Server } from "./server";

export class Asks {
  private readonly changed = new EventEmitter<PendingAsk | undefined>();
  /** Carries the ask when the change is its arrival. */
  readonly onDidChange = this.changed.event;
  private readonly waiting = new Map<number, [PendingAsk, (answer: AskResult) => void]>();
  private lastKey = 0;

  constructor(server: Server) {
    server.onAsk(
      (params, token) =>
        new Promise((resolve) => {
          if (token.isCancellationRequested) return resolve({});
          const ask = { ...params, key: ++this.lastKey };
          this.waiting.set(ask.key, [ask, resolve]);
          token.onCancellationRequested(() => this.answer(ask.key, {}));
          this.changed.fire(ask);
        }),
    );
    server.onDidLose(() => {
      this.waiting.clear();
      this.changed.fire(undefined);
    });
  }

  get pending(): PendingAsk[] {
    return [...this.waiting.values()].map(([ask]) => ask);
  }

  of(sessionId: string | undefined): PendingAsk[] {
    return this.pending.filter((ask) => ask.sessionId === sessionId);
  }

  answer(key: number, answer: AskResult): void {
    this.waiting.get(key)?.[1](answer);
    if (this.waiting.delete(key)) this.changed.fire(undefined);
  }
}
