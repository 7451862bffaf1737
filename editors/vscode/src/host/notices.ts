/** Tells the user when a chat that is out of sight needs them. */

import { commands, window } from "vscode";
import type { Asks } from "./asks";
import type { Chats } from "./chats";
import type { ChatView } from "./chatView";
import { withoutLinks } from "./inert";
import type { Server } from "./server";

export function noticeHiddenChats(server: Server, chats: Chats, asks: Asks, view: ChatView): void {
  const notice = async (sessionId: string, news: string, urgent: boolean) => {
    const chat = chats.find(sessionId);
    if (!chat || view.isShowing(sessionId)) return;
    const show = urgent ? window.showWarningMessage : window.showInformationMessage;
    if (await show(withoutLinks(`"${chat.controls.title}" ${news}`), "Show Chat")) {
      await commands.executeCommand("ullage.showChat", sessionId);
    }
  };
  asks.onDidChange((ask) => {
    // A notification cannot be withdrawn, so a burst of asks gets only one.
    if (ask && asks.of(ask.sessionId).length === 1) {
      void notice(ask.sessionId, `is waiting for you: ${ask.title}`, true);
    }
  });
  server.on("ullage/turnEnded", ({ sessionId, outcome, error }) => {
    if (outcome === "failed") {
      void notice(sessionId, error ? `failed: ${error}` : "failed.", true);
    } else if (outcome === "completed" && !chats.find(sessionId)?.controls.queue.length) {
      void notice(sessionId, "has finished.", false);
    }
  });
}
