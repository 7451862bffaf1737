/** Which chat this window shows, and the latest that the server has said of each open one. */

import { commands, EventEmitter, type Memento } from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import type { Problem } from "../messages";
import type { Snapshot } from "../protocol";
import { messageOf } from "../wording";
import { failed, ProblemError } from "./problems";
import type { Server } from "./server";

export type Chat = Pick<Snapshot, "sessionId" | "meter" | "panel" | "status" | "controls">;

export class Chats {
  private readonly shown = new EventEmitter<Snapshot | undefined>();
  /** A chat was loaded whole, or there is none: then `problem` may say why. */
  readonly onDidShow = this.shown.event;
  private readonly changed = new EventEmitter<void>();
  /** Anything about the active chat but its thread has changed. */
  readonly onDidChange = this.changed.event;
  private readonly open = new Map<string, Chat>();
  private latestLoad = 0;
  active?: Chat;
  problem?: Problem;

  constructor(
    private readonly server: Server,
    private readonly memory: Memento,
  ) {
    server.on("ullage/usage", ({ sessionId, ...usage }) => this.update(sessionId, usage));
    server.on("ullage/status", ({ sessionId, ...status }) => this.update(sessionId, { status }));
    server.on("ullage/controls", ({ sessionId, ...controls }) =>
      this.update(sessionId, { controls }),
    );
    server.on("ullage/deleted", ({ sessionId }) => this.forget(sessionId));
    server.onDidLose(() => {
      this.open.clear();
      void this.restore();
    });
  }

  get rememberedId(): string | undefined {
    return this.memory.get<string>("activeChat");
  }

  find(sessionId: string): Chat | undefined {
    return this.open.get(sessionId);
  }

  async create(provider: string): Promise<void> {
    await this.load(this.server.request("ullage/create", { provider }));
  }

  async show(sessionId: string): Promise<void> {
    await this.load(this.server.request("ullage/open", { sessionId }));
  }

  /** Loads again the chat that this window last showed. */
  async restore(): Promise<void> {
    const sessionId = this.rememberedId;
    if (!sessionId) return this.activate(undefined);
    try {
      await this.show(sessionId);
    } catch (error) {
      if (error instanceof ResponseError && error.data?.code === "unknownSession") {
        this.forget(sessionId);
      } else {
        this.fail(error);
      }
    }
  }

  /** What stands in for a chat, be it the providers or a problem, may be out of date. */
  refresh(): void {
    if (!this.active) void this.restore();
  }

  forget(sessionId: string): void {
    this.open.delete(sessionId);
    if (sessionId !== this.rememberedId) return;
    void this.memory.update("activeChat", undefined);
    this.activate(undefined);
  }

  fail(error: unknown): void {
    this.activate(
      undefined,
      error instanceof ProblemError ? error.problem : failed(messageOf(error)),
    );
  }

  private async load(reply: Promise<Snapshot>): Promise<void> {
    const load = ++this.latestLoad;
    const snapshot = await reply;
    const { sessionId, meter, panel, status, controls } = snapshot;
    this.open.set(sessionId, { sessionId, meter, panel, status, controls });
    if (load !== this.latestLoad) return;
    void this.memory.update("activeChat", sessionId);
    this.activate(snapshot);
  }

  private activate(snapshot: Snapshot | undefined, problem?: Problem): void {
    this.active = snapshot && this.open.get(snapshot.sessionId);
    this.problem = problem;
    void commands.executeCommand("setContext", "ullage.hasChat", Boolean(snapshot));
    this.shown.fire(snapshot);
    this.changed.fire();
  }

  private update(sessionId: string, parts: Partial<Chat>): void {
    const chat = this.open.get(sessionId);
    if (!chat) return;
    Object.assign(chat, parts);
    if (sessionId !== this.active?.sessionId) return;
    this.active = chat;
    this.changed.fire();
  }
}
