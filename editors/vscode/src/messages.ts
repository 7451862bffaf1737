/** What passes between the extension host and its two pages. */

import type {
  AskParams,
  AskResult,
  ChatParams,
  Controls,
  HistoryResult,
  Meter,
  Panel,
  ProviderEntry,
  SessionEntry,
  Snapshot,
  Status,
  TurnEndedParams,
} from "./protocol";

export interface PendingAsk extends AskParams {
  key: number;
}

/** Something attached to a draft, or offered by `@`. */
export interface Chip {
  kind: "selection" | "file" | "diagnostics" | "skill";
  label: string;
  path: string;
  /** Where it is, in a form short enough to show and to write into a prompt. */
  place: string;
}

export type Command =
  | "compact"
  | "openFolder"
  | "openSettings"
  | "pickAttachment"
  | "pickEffort"
  | "pickMode"
  | "pickModel"
  | "pickProvider"
  | "restartServer"
  | "showContext"
  | "showLog"
  | "stop";

export interface Problem {
  title: string;
  text: string;
  /** A command line that mends it. */
  shell?: string;
  remedies: { label: string; command: Command }[];
}

export type Screen =
  | { kind: "loading" }
  | { kind: "problem"; problem: Problem }
  | { kind: "welcome"; providers: ProviderEntry[]; recent: SessionEntry[] }
  | { kind: "chat"; snapshot: Snapshot; draft: string };

export interface ChatPushes {
  screen: Screen;
  thread: ChatParams;
  meter: Meter;
  status: Status;
  controls: Controls;
  asks: PendingAsk[];
  chips: Chip[];
  reveal: string;
  turnEnded: TurnEndedParams;
  focus: true;
}

export interface ChatCalls {
  ready(): void;
  run(command: Command): void;
  create(provider: string): void;
  open(sessionId: string): void;
  history(sessionId: string, before: string): HistoryResult;
  saveDraft(sessionId: string, text: string): void;
  warm(sessionId: string): void;
  send(sessionId: string, text: string): void;
  dequeue(sessionId: string, id: string): void;
  resumeQueue(sessionId: string): void;
  answer(key: number, answer: AskResult): void;
  mentions(query: string): Chip[];
  attach(sessionId: string, chip: Chip): void;
  detach(sessionId: string, index: number): void;
  openPlace(place: string): void;
  preview(text: string, name: string): void;
  copy(text: string): void;
  /** Closes the context panel. If that is not open, and `mayStop`, it stops the turn. */
  escape(mayStop: boolean): void;
}

export interface ContextView {
  title: string;
  meter: Meter;
  panel: Panel;
  status: Status;
}

export interface ContextPushes {
  /** Absent while no chat is open. */
  view: ContextView | undefined;
}

export interface ContextCalls {
  ready(): void;
  close(): void;
  compact(): void;
  reveal(itemId: string): void;
}

export type Signatures<Calls> = Record<keyof Calls, (...args: never[]) => unknown>;

export interface CallMessage {
  id: number;
  name: string;
  args: unknown[];
}

export type HostMessage =
  { push: string; value: unknown } | { id: number; value?: unknown; error?: string };
