/** The context panel: an editor beside the user's files that follows the active chat. */

import {
  commands,
  Uri,
  ViewColumn,
  type WebviewPanel,
  type WebviewPanelSerializer,
  window,
} from "vscode";
import type { ContextCalls, ContextPushes } from "../messages";
import type { Chats } from "./chats";
import { Page } from "./page";

export class ContextPanel implements WebviewPanelSerializer {
  static readonly id = "ullage.context";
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
      if (this.open?.sessionId === chats.rememberedId) this.draw();
      else this.close();
    });
  }

  get isOpen(): boolean {
    return Boolean(this.open);
  }

  show(): void {
    if (this.open) this.open.editor.reveal();
    else this.adopt(window.createWebviewPanel(ContextPanel.id, "Context", ViewColumn.Beside));
  }

  close(): void {
    this.open?.editor.dispose();
  }

  async deserializeWebviewPanel(editor: WebviewPanel): Promise<void> {
    if (this.open) editor.dispose();
    else this.adopt(editor);
  }

  private adopt(editor: WebviewPanel): void {
    editor.iconPath = Uri.joinPath(this.extension, "media", "barrel.svg");
    const page = new Page<ContextPushes, ContextCalls>(editor.webview, this.extension, "context", {
      ready: () => this.draw(),
      close: () => this.close(),
      compact: () => commands.executeCommand("ullage.compact"),
      reveal: this.reveal,
    });
    this.open = { editor, page, sessionId: this.chats.rememberedId };
    editor.onDidDispose(() => {
      this.open = undefined;
    });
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
