import { type ExtensionContext, window, workspace } from "vscode";
import { Asks } from "./asks";
import { Chats } from "./chats";
import { ChatView } from "./chatView";
import { registerCommands } from "./commands";
import { ContextPanel } from "./contextPanel";
import { reportUnsaved, servePreviews } from "./documents";
import { Drafts } from "./drafts";
import { noticeHiddenChats } from "./notices";
import { Server } from "./server";
import { showStatusItem } from "./statusItem";

let running: Server | undefined;

export function activate({ extensionUri, workspaceState, subscriptions }: ExtensionContext): void {
  const server = new Server();
  const asks = new Asks(server);
  const chats = new Chats(server, workspaceState);
  const drafts = new Drafts(server, workspaceState);
  const panel: ContextPanel = new ContextPanel(extensionUri, chats, (id) => view.reveal(id));
  const view = new ChatView(extensionUri, server, chats, asks, drafts, panel);
  noticeHiddenChats(server, chats, asks, view);
  running = server;

  subscriptions.push(
    server.log,
    showStatusItem(chats),
    // A hidden chat keeps its scroll position, its folds and a half-written answer.
    window.registerWebviewViewProvider(ChatView.id, view, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    window.registerWebviewPanelSerializer(ContextPanel.id, panel),
    ...registerCommands({ server, chats, drafts, view, panel }),
    ...servePreviews(),
    ...reportUnsaved(server),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("ullage.serverPath")) {
        void server.restart();
      } else if (change.affectsConfiguration("ullage")) {
        server.sendSettings();
        chats.refresh();
      }
    }),
  );

  // This starts the server only in a workspace that has a chat to show.
  void chats.restore();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
