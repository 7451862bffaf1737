/** The context panel: an editor beside the user's files that follows the active chat. */

import { commands, type Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import type { ContextCalls, ContextPushes } from "../messages";
import type { Chats } from "./chats";
import { Page } from "./page";

export class ContextPanel {
  private open?: {
    editor: WebviewPanel;
    page: Page<ContextPushes, ContextCalls>;
    sessionId?: string;
  };

  constructor(
    private readonly extension: Uri,
    private readonly chats: Chats,
    private readonly reveal: (itemId: string) => Promise<void>,
  ) {
    chats.onDidChange(() => {
      if (this.open?.sessionId === chats.active?.sessionId) this.draw();
      else this.close();
    });
  }

  show(): void {
    if (this.open) {
      this.open.editor.reveal();
      return;
    }
    const editor = window.createWebviewPanel("ullage.context", "Context", ViewColumn.Beside);
    const page = new Page<ContextPushes, ContextCalls>(editor.webview, this.extension, "context", {
      ready: () => this.draw(),
      close: () => this.close(),
      compact: () => commands.executeCommand("ullage.compact"),
      reveal: this.reveal,
    });
    this.open = { editor, page, sessionId: this.chats.active?.sessionId };
    editor.onDidDispose(() => {
      this.open = undefined;
    });
  }

  close(): void {
    this.open?.editor.dispose();
  }

  private draw(): void {
    const chat = this.chats.active;
    this.open?.page.push(
      "view",
      chat && {
        title: chat.controls.title,
        meter: chat.meter,
        panel: chat.panel,
        status: chat.status,
      },
    );
  }
}
