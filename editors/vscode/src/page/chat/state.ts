/** What the chat page knows, as the host has pushed it. */

import { signal } from "@preact/signals";
import type { ChatCalls, ChatPushes, Chip, PendingAsk, Screen } from "../../messages";
import type { Snapshot } from "../../protocol";
import { messageOf } from "../../wording";
import { Host } from "../host";
import { Transcript } from "./transcript";

export const host = new Host<ChatPushes, ChatCalls>();

export class OpenChat {
  readonly id;
  readonly meter;
  readonly status;
  readonly controls;
  readonly draft;
  readonly transcript;
  readonly asks = signal<PendingAsk[]>([]);
  readonly chips = signal<Chip[]>([]);
  private edited = false;

  constructor(snapshot: Snapshot, draft: string) {
    this.id = snapshot.sessionId;
    this.meter = signal(snapshot.meter);
    this.status = signal(snapshot.status);
    this.controls = signal(snapshot.controls);
    this.draft = signal(draft);
    this.transcript = new Transcript(snapshot, (before) => host.call("history", this.id, before));
  }

  setDraft(text: string): void {
    // A restored draft is not empty, but typing in it still means that a prompt is coming.
    if (text && !(this.edited && this.draft.peek())) act("warm", this.id);
    this.edited = true;
    this.draft.value = text;
    act("saveDraft", this.id, text);
  }
}

export const screen = signal<Exclude<Screen, { kind: "chat" }> | OpenChat>({ kind: "loading" });
/** Why the user's last action failed. */
export const failure = signal("");
export const announcement = signal("");

export function shownChat(): OpenChat | undefined {
  const shown = screen.peek();
  return shown instanceof OpenChat ? shown : undefined;
}

export function report(error: unknown): void {
  failure.value = messageOf(error);
}

/** Calls the host for its effect, and shows a failure. */
export function act<Name extends keyof ChatCalls>(
  name: Name,
  ...args: Parameters<ChatCalls[Name]>
): void {
  host.call(name, ...args).catch(report);
}
