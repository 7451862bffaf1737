/** The list of this workspace's chats, and what can be done to one. */

import { commands, type QuickPickItem, ThemeIcon, Uri, window, workspace } from "vscode";
import { activityIcon } from "../icons";
import type { SessionEntry } from "../protocol";
import { relativeTime } from "../wording";
import type { Chats } from "./chats";
import { withoutIcons } from "./inert";
import type { Server } from "./server";

export type NamedChat = Pick<SessionEntry, "sessionId" | "title">;

const BUTTONS = [
  { iconPath: new ThemeIcon("edit"), tooltip: "Rename", command: "ullage.renameChat" },
  { iconPath: new ThemeIcon("export"), tooltip: "Export", command: "ullage.exportChat" },
  { iconPath: new ThemeIcon("trash"), tooltip: "Delete", command: "ullage.deleteChat" },
];

function entry(session: SessionEntry, chats: Chats): QuickPickItem & { session: SessionEntry } {
  const status = chats.find(session.sessionId)?.status;
  const resting = session.sessionId === chats.active?.sessionId ? "check" : "comment-discussion";

  return {
    label: withoutIcons(session.title),
    description: withoutIcons(
      `${session.provider} · ${status?.label ?? relativeTime(session.updated)}`,
    ),
    // In a quick pick an icon would spin off its centre.
    iconPath: new ThemeIcon((status && activityIcon(status))?.replace("~spin", "") ?? resting),
    buttons: BUTTONS,
    session,
  };
}

export async function listChats(server: Server, chats: Chats): Promise<void> {
  const picker = window.createQuickPick<ReturnType<typeof entry>>();
  let open = true;
  picker.placeholder = "Chat to open";
  picker.matchOnDescription = picker.keepScrollPosition = picker.busy = true;
  picker.onDidAccept(() => {
    const session = picker.selectedItems[0]?.session;
    picker.hide();
    if (session) void commands.executeCommand("ullage.showChat", session.sessionId);
  });
  picker.onDidTriggerItemButton(({ button, item }) => {
    picker.hide();
    void commands.executeCommand((button as (typeof BUTTONS)[0]).command, item.session);
  });
  picker.onDidHide(() => {
    open = false;
    picker.dispose();
  });
  picker.show();
  try {
    // Every page is fetched, so that typing searches all chats.
    for (let hasOlder = true; hasOlder && open; ) {
      const before = picker.items.at(-1)?.session.sessionId;
      const page = await server.request("ullage/sessions", { before });
      picker.items = [...picker.items, ...page.sessions.map((session) => entry(session, chats))];
      hasOlder = page.hasOlder;
    }
  } catch (error) {
    picker.hide();
    throw error;
  }
  picker.busy = false;
  if (!picker.items.length) picker.placeholder = "This workspace has no chats yet";
}

export async function renameChat(server: Server, { sessionId, title }: NamedChat): Promise<void> {
  const typed = await window.showInputBox({ prompt: "The chat's title", value: title });
  if (typed?.trim()) await server.request("ullage/rename", { sessionId, title: typed });
}

export async function exportChat(server: Server, { sessionId }: NamedChat): Promise<void> {
  const picked = await window.showQuickPick(
    [
      { label: "Markdown", format: "markdown" as const },
      { label: "JSON", format: "json" as const },
    ],
    { placeHolder: "Export the chat and its token log as" },
  );
  if (!picked) return;
  const { format } = picked;
  const { text, fileName } = await server.request("ullage/export", { sessionId, format });
  const folder = workspace.workspaceFolders?.[0]?.uri;
  const uri = await window.showSaveDialog({ defaultUri: folder && Uri.joinPath(folder, fileName) });
  if (!uri) return;
  await workspace.fs.writeFile(uri, Buffer.from(text));
  await window.showTextDocument(uri);
}

/** False when the user thinks better of it. */
export async function deleteChat(server: Server, chat: NamedChat): Promise<boolean> {
  const confirmed = await window.showWarningMessage(
    `Delete "${chat.title}"?`,
    { modal: true, detail: "Its messages and token log cannot be brought back." },
    "Delete",
  );
  if (confirmed) await server.request("ullage/delete", { sessionId: chat.sessionId });
  return Boolean(confirmed);
}
