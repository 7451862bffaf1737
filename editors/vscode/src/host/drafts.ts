/** Each chat's unsent prompt, kept across reloads. */

import { EventEmitter, type Memento, workspace } from "vscode";
import type { Chip } from "../messages";
import type { Attachment } from "../protocol";
import type { Server } from "./server";

/** `content` is what was captured on attaching. A file has none: it is read when it is sent. */
export type Attached = Chip & { content?: Partial<Attachment> };

export class Drafts {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeAttachments = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly memory: Memento,
  ) {
    server.on("ullage/deleted", ({ sessionId }) => this.discard(sessionId));
  }

  text(sessionId: string): string {
    return this.memory.get(`draft.${sessionId}`, "");
  }

  setText(sessionId: string, text: string): void {
    void this.memory.update(`draft.${sessionId}`, text || undefined);
  }

  chips(sessionId: string): Chip[] {
    return this.attached(sessionId).map(({ content, ...chip }) => chip);
  }

  attach(sessionId: string, added: Attached): void {
    const others = this.attached(sessionId).filter((old) => !same(old, added));
    this.setAttached(sessionId, [...others, added]);
  }

  detach(sessionId: string, index: number): void {
    this.setAttached(sessionId, this.attached(sessionId).toSpliced(index, 1));
  }

  discard(sessionId: string): void {
    this.setText(sessionId, "");
    this.setAttached(sessionId, []);
  }

  /** A refused prompt throws, and leaves the draft as it was. */
  async send(sessionId: string, text: string): Promise<void> {
    const sent = this.attached(sessionId);
    const attachments = sent.map(toAttachment);
    await this.server.request("ullage/prompt", { sessionId, text, attachments, queue: true });
    const addedSince = this.attached(sessionId).filter((a) => !sent.some((b) => same(a, b)));
    this.setAttached(sessionId, addedSince);
    if (this.text(sessionId) === text) this.setText(sessionId, "");
  }

  private attached(sessionId: string): Attached[] {
    return this.memory.get(`attached.${sessionId}`, []);
  }

  private setAttached(sessionId: string, attached: Attached[]): void {
    void this.memory.update(`attached.${sessionId}`, attached.length ? attached : undefined);
    this.changed.fire();
  }
}

const same = (a: Chip, b: Chip) => a.kind === b.kind && a.place === b.place;

function toAttachment({ kind, path, content }: Attached): Attachment {
  const unsaved = workspace.textDocuments.find(
    (document) => document.isDirty && document.uri.fsPath === path,
  );
  return { kind, path, ...(content ?? { text: unsaved?.getText() }) };
}
