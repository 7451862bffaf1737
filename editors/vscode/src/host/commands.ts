/** Every `ullage.*` command. A failure becomes a notification in the server's own words. */

import { commands, type Disposable, window } from "vscode";
import { messageOf } from "../wording";
import * as attachments from "./attachments";
import { deleteChat, exportChat, listChats, type NamedChat, renameChat } from "./chatList";
import type { Chat, Chats } from "./chats";
import type { ChatView } from "./chatView";
import type { ContextPanel } from "./contextPanel";
import type { Attached, Drafts } from "./drafts";
import { withoutLinks } from "./inert";
import { changeSetting, pickAttachment, pickProvider, pickSkill } from "./pickers";
import { ProblemError } from "./problems";
import type { Server } from "./server";
import { showSummary } from "./statusItem";

interface Parts {
  server: Server;
  chats: Chats;
  drafts: Drafts;
  view: ChatView;
  panel: ContextPanel;
}

function commandTable({ server, chats, drafts, view, panel }: Parts) {
  const active = (): Chat => {
    if (!chats.active) throw new Error("Open a chat first.");
    return chats.active;
  };
  /** The chat list passes a chat. Menus pass other things, and mean the active one. */
  const named = (given?: Partial<NamedChat>): NamedChat =>
    given?.sessionId
      ? (given as NamedChat)
      : { sessionId: active().sessionId, title: active().controls.title };
  const newChat = async (known?: string) => {
    const provider = known ?? (await pickProvider(server, "Provider of the new chat"));
    if (!provider) return;
    await chats.create(provider);
    await view.focus();
  };
  const attach = async (attached: Attached | undefined) => {
    if (!attached) return;
    if (!chats.active) await newChat();
    if (!chats.active) return;
    drafts.attach(chats.active.sessionId, attached);
    await view.focus();
  };
  const thenFocus = (change: (chat: Chat) => Promise<void>) => async () => {
    await change(active());
    await view.focus();
  };

  return {
    showChat: async (sessionId?: unknown) => {
      // Loading the open chat again would lose the reader's place in it.
      const isOther = typeof sessionId === "string" && sessionId !== chats.active?.sessionId;
      if (isOther) await chats.show(sessionId);
      await view.focus();
    },
    newChat: () => newChat(chats.active?.controls.provider),
    newChatWith: () => newChat(),
    listChats: () => listChats(server, chats),
    renameChat: (chat?: NamedChat) => renameChat(server, named(chat)),
    exportChat: (chat?: NamedChat) => exportChat(server, named(chat)),
    deleteChat: async (given?: NamedChat) => {
      const chat = named(given);
      if (!(await deleteChat(server, chat))) return;
      drafts.discard(chat.sessionId);
      chats.forget(chat.sessionId);
      chats.refresh();
    },
    showContext: () => panel.show(),
    showSummary: () => showSummary(chats),
    compact: () => server.request("ullage/compact", { sessionId: active().sessionId, queue: true }),
    stop: () => server.request("ullage/stop", { sessionId: active().sessionId }),
    pickProvider: thenFocus(async ({ sessionId, controls }) => {
      const provider = await pickProvider(server, "Continue this chat with", controls.provider);
      if (provider) await server.request("ullage/switch", { sessionId, provider });
    }),
    pickModel: thenFocus((chat) => changeSetting(server, chat, "model")),
    pickMode: thenFocus((chat) => changeSetting(server, chat, "mode")),
    pickEffort: thenFocus((chat) => changeSetting(server, chat, "effort")),
    pickAttachment,
    attachSelection: () => attach(attachments.selection()),
    attachFile: async (clicked?: unknown, selected?: unknown) => {
      for (const uri of Array.isArray(selected) && selected.length ? selected : [clicked]) {
        await attach(await attachments.file(uri));
      }
    },
    attachProblems: () => attach(attachments.problems()),
    attachSkill: async () => attach(await pickSkill(server)),
    openFolder: () => commands.executeCommand("vscode.openFolder"),
    openSettings: () => commands.executeCommand("workbench.action.openSettings", "ullage."),
    restartServer: () => server.restart(),
    showLog: () => server.log.show(),
  };
}

export function registerCommands(parts: Parts): Disposable[] {
  return Object.entries(commandTable(parts)).map(([name, run]) =>
    commands.registerCommand(`ullage.${name}`, async (...args) => {
      try {
        await (run as (...args: unknown[]) => unknown)(...args);
      } catch (error) {
        if (error instanceof ProblemError) {
          parts.chats.fail(error);
          await parts.view.focus();
        } else {
          void window.showErrorMessage(withoutLinks(messageOf(error)));
        }
      }
    }),
  );
}
