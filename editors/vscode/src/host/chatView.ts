/** The chat in the side bar: feeds its page, and carries out what the page asks for. */

import { commands, env, type Uri, type WebviewView, type WebviewViewProvider } from "vscode";
import type { ChatCalls, ChatPushes } from "../messages";
import type { Snapshot } from "../protocol";
import type { Asks } from "./asks";
import type { Chat, Chats } from "./chats";
import type { ContextPanel } from "./contextPanel";
import { openPlace, preview } from "./documents";
import type { Drafts } from "./drafts";
import { Mentions } from "./mentions";
import { type Handlers, Page } from "./page";
import type { Server } from "./server";

const RECENT_CHATS = 5;

export class ChatView implements WebviewViewProvider {
  static readonly id = "ullage.chat";
  private view?: WebviewView;
  private page?: Page<ChatPushes, ChatCalls>;
  private loaded = false;
  private afterLoading: (() => void)[] = [];
  private drawn?: Chat;

  constructor(
    private readonly extension: Uri,
    private readonly server: Server,
    private readonly chats: Chats,
    private readonly asks: Asks,
    private readonly drafts: Drafts,
    private readonly panel: ContextPanel,
  ) {
    chats.onDidShow((snapshot) => this.drawScreen(snapshot));
    chats.onDidChange(() => this.drawChanges());
    asks.onDidChange(() => this.drawAsks());
    drafts.onDidChangeAttachments(() => this.drawChips());
    server.on("ullage/chat", (change) => {
      if (this.isActive(change.sessionId)) this.page?.push("thread", change);
    });
    server.on("ullage/turnEnded", (ending) => {
      if (this.isActive(ending.sessionId)) this.page?.push("turnEnded", ending);
    });
  }

  resolveWebviewView(view: WebviewView): void {
    this.view = view;
    this.page = new Page(view.webview, this.extension, "chat", this.handlers());
    view.onDidDispose(() => {
      this.view = this.page = undefined;
      this.loaded = false;
    });
  }

  isShowing(sessionId: string): boolean {
    return this.isActive(sessionId) && Boolean(this.view?.visible);
  }

  async focus(): Promise<void> {
    await this.bringForward();
    this.page?.push("focus", true);
  }

  async reveal(itemId: string): Promise<void> {
    await this.bringForward();
    this.page?.push("reveal", itemId);
  }

  private async bringForward(): Promise<void> {
    await commands.executeCommand(`${ChatView.id}.focus`);
    if (!this.loaded) await new Promise<void>((resume) => this.afterLoading.push(resume));
  }

  private isActive(sessionId: string): boolean {
    return sessionId === this.chats.active?.sessionId;
  }

  private handlers(): Handlers<ChatCalls> {
    const { server, chats, asks, drafts, panel } = this;
    const mentions = new Mentions(server);
    return {
      ready: async () => {
        await chats.restore();
        this.loaded = true;
        for (const resume of this.afterLoading.splice(0)) resume();
      },
      run: (command) => commands.executeCommand(`ullage.${command}`),
      create: (provider) => chats.create(provider),
      open: (sessionId) => chats.show(sessionId),
      history: (sessionId, before) => server.request("ullage/history", { sessionId, before }),
      saveDraft: (sessionId, text) => drafts.setText(sessionId, text),
      warm: (sessionId) => server.notify("ullage/warm", { sessionId }),
      send: (sessionId, text) => drafts.send(sessionId, text),
      dequeue: async (sessionId, id) => {
        await server.request("ullage/dequeue", { sessionId, id });
      },
      resumeQueue: async (sessionId) => {
        await server.request("ullage/resumeQueue", { sessionId });
      },
      answer: (key, answer) => asks.answer(key, answer),
      mentions: (query) => mentions.find(query),
      attach: (sessionId, chip) => drafts.attach(sessionId, chip),
      detach: (sessionId, index) => drafts.detach(sessionId, index),
      openPlace,
      preview,
      copy: (text) => env.clipboard.writeText(text),
      escape: async (mayStop) => {
        if (panel.isOpen) panel.close();
        else if (mayStop && chats.active?.status.busy) await commands.executeCommand("ullage.stop");
      },
    };
  }

  private async drawScreen(snapshot: Snapshot | undefined): Promise<void> {
    const { page, chats, server } = this;
    if (!page) return;
    this.drawn = snapshot;
    if (snapshot) {
      page.push("screen", { kind: "chat", snapshot, draft: this.drafts.text(snapshot.sessionId) });
      this.drawAsks();
      this.drawChips();
    } else if (chats.problem) {
      page.push("screen", { kind: "problem", problem: chats.problem });
    } else {
      try {
        const [{ providers }, { sessions }] = await Promise.all([
          server.request("ullage/providers", {}),
          server.request("ullage/sessions", {}),
        ]);
        const recent = sessions.slice(0, RECENT_CHATS);
        if (!chats.active) page.push("screen", { kind: "welcome", providers, recent });
      } catch (error) {
        chats.fail(error);
      }
    }
  }

  private drawChanges(): void {
    const chat = this.chats.active;
    if (!chat) return;
    for (const part of ["meter", "status", "controls"] as const) {
      if (chat[part] !== this.drawn?.[part]) this.page?.push(part, chat[part]);
    }
    this.drawn = { ...chat };
  }

  private drawAsks(): void {
    this.page?.push("asks", this.asks.of(this.chats.active?.sessionId));
    const value = this.asks.pending.length;
    if (this.view) this.view.badge = { value, tooltip: value ? "Waiting for you" : "" };
  }

  private drawChips(): void {
    if (this.chats.active) this.page?.push("chips", this.drafts.chips(this.chats.active.sessionId));
  }
}
