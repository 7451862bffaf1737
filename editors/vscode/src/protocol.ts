// Generated from docs/protocol.schema.json by `npm run generate`. Do not edit.

export const PROTOCOL_VERSION = 1;

export interface Protocol {
  clientRequests: ClientRequests;
  clientNotifications: ClientNotifications;
  serverRequests: ServerRequests;
  serverNotifications: ServerNotifications;
}
export interface ClientRequests {
  /**
   * Every provider, and whether it can run.
   */
  "ullage/providers": {
    params: Empty;
    result: ProvidersResult;
  };
  /**
   * This workspace's chats, newest first, a page at a time.
   */
  "ullage/sessions": {
    params: SessionsParams;
    result: SessionsResult;
  };
  /**
   * A new chat, at once. Its agent starts in the background, in the first workspace folder.
   */
  "ullage/create": {
    params: CreateParams;
    result: Snapshot;
  };
  /**
   * A stored chat, and its notifications from now on. Starts no agent.
   */
  "ullage/open": {
    params: SessionParams;
    result: Snapshot;
  };
  /**
   * The page before an item.
   */
  "ullage/history": {
    params: HistoryParams;
    result: HistoryResult;
  };
  /**
   * Send a prompt. Answers once it is stored. `/compact [focus]` compacts.
   */
  "ullage/prompt": {
    params: PromptParams;
    result: PromptResult;
  };
  /**
   * Compact the chat. Answers on acceptance.
   */
  "ullage/compact": {
    params: CompactParams;
    result: Empty;
  };
  /**
   * Change the provider or the model. After a change of provider the next prompt is a handoff.
   */
  "ullage/switch": {
    params: SwitchParams;
    result: SwitchResult;
  };
  /**
   * Change the agent's mode or effort.
   */
  "ullage/configure": {
    params: ConfigureParams;
    result: Empty;
  };
  /**
   * Stop what is running, and pause the queue.
   */
  "ullage/stop": {
    params: SessionParams;
    result: Empty;
  };
  /**
   * Remove a queued prompt.
   */
  "ullage/dequeue": {
    params: DequeueParams;
    result: Empty;
  };
  /**
   * Send the prompts of a paused queue.
   */
  "ullage/resumeQueue": {
    params: SessionParams;
    result: Empty;
  };
  /**
   * Give the chat a title.
   */
  "ullage/rename": {
    params: RenameParams;
    result: Empty;
  };
  /**
   * Stop the chat's agent and delete the chat.
   */
  "ullage/delete": {
    params: SessionParams;
    result: Empty;
  };
  /**
   * The whole chat and its token log.
   */
  "ullage/export": {
    params: ExportParams;
    result: ExportResult;
  };
  /**
   * The saved skill files that can be attached.
   */
  "ullage/skills": {
    params: Empty;
    result: SkillsResult;
  };
}
/**
 * An object with no fields.
 */
export interface Empty {}
export interface ProvidersResult {
  providers: ProviderEntry[];
}
export interface ProviderEntry {
  id: string;
  title: string;
  available: boolean;
  /**
   * Why it is not available, and what to do.
   */
  problem?: string;
  /**
   * What to know before choosing it, such as that it runs some commands unasked.
   */
  note?: string;
}
export interface SessionsParams {
  /**
   * A session id: list the chats older than it.
   */
  before?: string;
}
export interface SessionsResult {
  sessions: SessionEntry[];
  hasOlder: boolean;
}
export interface SessionEntry {
  sessionId: string;
  title: string;
  provider: string;
  /**
   * Milliseconds since the epoch.
   */
  updated: number;
}
export interface CreateParams {
  provider: string;
  model?: string;
}
/**
 * A whole chat, with its newest page of items, oldest first.
 */
export interface Snapshot {
  sessionId: string;
  provider: string;
  meter: Meter;
  panel: Panel;
  status: Status;
  controls: Controls;
  items: Item[];
  hasOlder: boolean;
}
/**
 * How full the context window is.
 */
export interface Meter {
  state: "unknown" | "known" | "cleared";
  /**
   * Occupancy in tokens, capped at the window. Present only when `known`.
   */
  used?: number;
  window?: number;
  /**
   * A smaller limit on the prompt that the agent reports.
   */
  budget?: number;
  /**
   * Occupancy over window, from 0 to 100.
   */
  percent?: number;
  basis?: "measured" | "estimated";
  windowSource?: "setting" | "session" | "catalog" | "static";
  severity: "normal" | "warning" | "critical";
  /**
   * One line for a status bar, such as `62% · 124k/200k`.
   */
  text: string;
  /**
   * Plain text of several lines, with exact counts.
   */
  tooltip: string;
}
/**
 * The context panel: headline, bar, then sections in order.
 */
export interface Panel {
  headline: string;
  /**
   * One sentence under the headline. Before the first reading it is the empty state.
   */
  caption: string;
  bar?: Bar;
  /**
   * The short summary that a click on the status item shows. Not part of the panel.
   */
  summary: Row[];
  sections: Section[];
}
/**
 * The window from 0 to 1. Segments follow one another from the left.
 */
export interface Bar {
  fraction: number;
  segments: Segment[];
  marks: Mark[];
}
export interface Segment {
  /**
   * Name and exact count, for hover and assistive text.
   */
  label: string;
  fraction: number;
  /**
   * An index into the client's palette, from 0. Wrap around when it runs out.
   */
  color: number;
}
/**
 * A level on the bar or the chart.
 */
export interface Mark {
  kind: "budget" | "trigger" | "tier";
  fraction: number;
  label: string;
}
/**
 * One line of the panel.
 */
export interface Row {
  /**
   * Stable between pushes, so that a client can keep folds and focus.
   */
  id: string;
  /**
   * Decorative. The names are those of VS Code's codicons.
   */
  icon:
    | "archive"
    | "arrow-down"
    | "arrow-swap"
    | "arrow-up"
    | "attach"
    | "bell"
    | "book"
    | "circle-large-outline"
    | "clock"
    | "comment-discussion"
    | "credit-card"
    | "dashboard"
    | "database"
    | "file"
    | "fold"
    | "gear"
    | "graph-line"
    | "hubot"
    | "info"
    | "layers"
    | "lightbulb"
    | "lock"
    | "person"
    | "plug"
    | "pulse"
    | "sparkle"
    | "symbol-numeric"
    | "terminal"
    | "tools"
    | "window";
  label: string;
  /**
   * What to show, such as `41k`, `$0.42` or `unknown`.
   */
  value?: string;
  /**
   * The value in full, for hover and assistive text.
   */
  exact?: string;
  /**
   * The count behind `value`, for programs.
   */
  tokens?: number;
  /**
   * The share of the window, such as `12%`.
   */
  percent?: string;
  /**
   * The length, from 0 to 1, of a small bar beside the row.
   */
  fraction?: number;
  /**
   * The `color` of the bar segment that this row describes.
   */
  color?: number;
  /**
   * Secondary text.
   */
  note?: string;
  /**
   * Milliseconds since the epoch, drawn after the note as "12 s ago" or "in 2 h".
   */
  time?: number;
  /**
   * The row's tokens are not in use.
   */
  muted?: boolean;
  severity?: "normal" | "warning" | "critical";
  /**
   * The chat item that selecting this row leads to.
   */
  itemId?: string;
  children?: Row[];
}
export interface Section {
  id: string;
  title: string;
  /**
   * A sentence under the title.
   */
  note?: string;
  chart?: Chart;
  rows: Row[];
  /**
   * Folded until the user opens it.
   */
  collapsed?: boolean;
}
/**
 * Occupancy over the chat's requests, oldest first, in at most 120 points.
 */
export interface Chart {
  points: Point[];
  marks: Mark[];
  /**
   * The chart in words, for assistive text.
   */
  description: string;
}
export interface Point {
  /**
   * Height from 0 to 1. Absent on a point that only marks an event.
   */
  fraction?: number;
  event?: "compaction" | "handoff";
  estimated?: boolean;
  label: string;
}
export interface Status {
  state:
    "idle" | "starting" | "resuming" | "replaying" | "summarizing" | "working" | "asking" | "compacting" | "stopping";
  /**
   * A sentence for the chat. Empty when there is nothing to say.
   */
  text: string;
  /**
   * A word or two to put beside the meter. Absent when idle.
   */
  label?: string;
  /**
   * A turn or a compaction is running: offer Stop.
   */
  busy: boolean;
}
/**
 * Everything around the thread.
 */
export interface Controls {
  title: string;
  provider: string;
  providerTitle: string;
  pickers: Picker[];
  commands: SlashCommand[];
  queue: QueuedPrompt[];
  /**
   * The queue waits for `ullage/resumeQueue`, as it does after Stop or an error.
   */
  queuePaused: boolean;
}
/**
 * A setting of the chat. `model` changes by `ullage/switch`, the others by
 * `ullage/configure`.
 */
export interface Picker {
  id: "model" | "mode" | "effort";
  title: string;
  current?: string;
  currentLabel: string;
  choices: Choice[];
}
export interface Choice {
  id: string;
  label: string;
  description?: string;
}
export interface SlashCommand {
  /**
   * Without the slash.
   */
  name: string;
  description?: string;
}
export interface QueuedPrompt {
  id: string;
  text: string;
}
/**
 * One entry of the thread.
 */
export interface Item {
  /**
   * A whole number that grows along the thread.
   */
  id: string;
  kind: "user" | "assistant" | "thought" | "tool" | "sentinel" | "summary" | "notice" | "error";
  /**
   * Markdown for `assistant`, `thought` and `summary`, else plain. For a tool, its name in a
   * line or its whole shell command.
   */
  text: string;
  /**
   * A heading: who speaks, or what a summary is for.
   */
  title?: string;
  /**
   * The last three belong to `sentinel` items.
   */
  state?: "running" | "completed" | "failed" | "interrupted" | "waiting" | "delivered" | "dropped";
  /**
   * Secondary text: the state in words or, on a prompt, what its turn added and cost.
   */
  note?: string;
  tool?: "shell" | "edit" | "read" | "search" | "fetch" | "agent" | "other";
  output?: string;
  /**
   * A unified diff.
   */
  diff?: string;
  /**
   * Absolute paths that a tool touches. Reload them when an `edit` completes.
   */
  paths?: string[];
  /**
   * A label for each thing attached to a prompt.
   */
  attachments?: string[];
  /**
   * A remedy to offer beside an error: the provider picker, or `ullage/compact`.
   */
  action?: "handoff" | "compact";
}
export interface SessionParams {
  sessionId: string;
}
export interface HistoryParams {
  sessionId: string;
  /**
   * An item id.
   */
  before: string;
}
export interface HistoryResult {
  items: Item[];
  hasOlder: boolean;
}
export interface PromptParams {
  sessionId: string;
  text: string;
  attachments?: Attachment[];
  /**
   * If the chat is busy, queue the prompt. An idle chat sends it at once.
   */
  queue?: boolean;
}
export interface Attachment {
  kind: "selection" | "file" | "diagnostics" | "skill";
  path?: string;
  /**
   * The editor's text, unsaved changes included. Without it the server reads `path`.
   */
  text?: string;
  /**
   * Counted from 1.
   */
  startLine?: number;
  endLine?: number;
  diagnostics?: Diagnostic[];
}
export interface Diagnostic {
  /**
   * Counted from 1.
   */
  line: number;
  severity: string;
  message: string;
  source?: string;
}
export interface PromptResult {
  queued: boolean;
}
export interface CompactParams {
  sessionId: string;
  /**
   * What the summary should keep.
   */
  focus?: string;
  queue?: boolean;
}
export interface SwitchParams {
  sessionId: string;
  provider?: string;
  model?: string;
}
export interface SwitchResult {
  /**
   * False when the user was asked about a window that is too small, and cancelled. If they
   * chose to compact first, the model changes when that succeeds.
   */
  switched: boolean;
}
export interface ConfigureParams {
  sessionId: string;
  mode?: string;
  effort?: string;
}
export interface DequeueParams {
  sessionId: string;
  id: string;
}
export interface RenameParams {
  sessionId: string;
  title: string;
}
export interface ExportParams {
  sessionId: string;
  format?: "markdown" | "json";
}
export interface ExportResult {
  text: string;
  /**
   * A name to suggest. The server writes no file.
   */
  fileName: string;
}
export interface SkillsResult {
  skills: Skill[];
  /**
   * Where the user saves skill files.
   */
  folder: string;
}
export interface Skill {
  name: string;
  path: string;
}
export interface ClientNotifications {
  /**
   * Send it when the user starts to type a prompt, so that the agent is ready by the end of it.
   */
  "ullage/warm": {
    params: SessionParams;
  };
  /**
   * Send it whenever the set of unsaved files changes, so that an edit's prompt can warn.
   */
  "ullage/unsaved": {
    params: UnsavedParams;
  };
}
export interface UnsavedParams {
  /**
   * Absolute paths of all files with unsaved changes.
   */
  paths: string[];
}
export interface ServerRequests {
  /**
   * Something for the user to decide. The server withdraws it with `$/cancelRequest`.
   */
  "ullage/ask": {
    params: AskParams;
    result: AskResult;
  };
}
export interface AskParams {
  sessionId: string;
  /**
   * The request's JSON-RPC id, for clients whose handlers are not told it.
   */
  id: string;
  kind: "permission" | "question" | "trust" | "review" | "window";
  title: string;
  /**
   * Show it whole.
   */
  detail?: string;
  detailFormat?: "text" | "command" | "diff";
  /**
   * Something to read before answering, such as unsaved changes in a file to be edited.
   */
  warning?: string;
  options: AskOption[];
  input?: AskInput;
}
export interface AskOption {
  id: string;
  label: string;
  kind: "allowOnce" | "allowAlways" | "deny" | "choice";
  description?: string;
}
/**
 * The answer may carry text: the reason for a denial, a free answer, or an edited summary.
 */
export interface AskInput {
  label: string;
  /**
   * Text to start from.
   */
  value?: string;
  multiline?: boolean;
}
export interface AskResult {
  /**
   * Absent for a dismissal, or when `text` alone answers a question.
   */
  optionId?: string;
  text?: string;
}
export interface ServerNotifications {
  /**
   * The meter and the panel, whole.
   */
  "ullage/usage": {
    params: UsageParams;
  };
  /**
   * A compaction's progress.
   */
  "ullage/compaction": {
    params: CompactionParams;
  };
  /**
   * What the chat is doing.
   */
  "ullage/status": {
    params: StatusParams;
  };
  /**
   * A change to the thread.
   */
  "ullage/chat": {
    params: ChatParams;
  };
  /**
   * Title, provider, pickers, commands and queue, whole.
   */
  "ullage/controls": {
    params: ControlsParams;
  };
  /**
   * Exactly one for each prompt that was sent and each accepted compaction.
   */
  "ullage/turnEnded": {
    params: TurnEndedParams;
  };
  /**
   * The chat was deleted, here or in another window.
   */
  "ullage/deleted": {
    params: SessionParams;
  };
}
export interface UsageParams {
  sessionId: string;
  meter: Meter;
  panel: Panel;
}
export interface CompactionParams {
  sessionId: string;
  status: "started" | "completed" | "failed" | "inferred";
  trigger: "manual" | "automatic";
}
export interface StatusParams {
  sessionId: string;
  state:
    "idle" | "starting" | "resuming" | "replaying" | "summarizing" | "working" | "asking" | "compacting" | "stopping";
  /**
   * A sentence for the chat. Empty when there is nothing to say.
   */
  text: string;
  /**
   * A word or two to put beside the meter. Absent when idle.
   */
  label?: string;
  /**
   * A turn or a compaction is running: offer Stop.
   */
  busy: boolean;
}
export interface ChatParams {
  sessionId: string;
  item?: Item;
  append?: Append;
}
export interface Append {
  id: string;
  text: string;
}
export interface ControlsParams {
  sessionId: string;
  title: string;
  provider: string;
  providerTitle: string;
  pickers: Picker[];
  commands: SlashCommand[];
  queue: QueuedPrompt[];
  /**
   * The queue waits for `ullage/resumeQueue`, as it does after Stop or an error.
   */
  queuePaused: boolean;
}
export interface TurnEndedParams {
  sessionId: string;
  outcome: "completed" | "cancelled" | "failed";
  error?: string;
}
