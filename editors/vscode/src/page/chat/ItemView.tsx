/** One entry of the thread, drawn by its kind. */

import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Item } from "../../protocol";
import { Icon } from "../widgets";
import { act } from "./state";
import { copy, Markdown, Plain, Sentence } from "./texts";

const TOOL_ICONS = {
  shell: "terminal",
  edit: "edit",
  read: "file",
  search: "search",
  fetch: "globe",
  agent: "hubot",
  other: "tools",
};
const STATE_ICONS: Partial<Record<NonNullable<Item["state"]>, string>> = {
  running: "loading~spin",
  completed: "check",
  failed: "error",
  interrupted: "circle-slash",
};
const REMEDIES = {
  handoff: { label: "Change Provider", command: "pickProvider" },
  compact: { label: "Compact Chat", command: "compact" },
} as const;
const SUMMARY_LENGTH = 300;

type Props = { item: Item };

function Note({ item }: Props) {
  return item.note ? <div class="note">{item.note}</div> : null;
}

function State({ item: { state } }: Props) {
  const icon = state && STATE_ICONS[state];
  return icon ? (
    <span class={`state ${state}`} role="img" aria-label={state} title={state}>
      <Icon name={icon} />
    </span>
  ) : null;
}

/** Its body is drawn only while it is open. */
function Fold(
  props: Props & { icon: string; label: string; open?: boolean; children: ComponentChildren },
) {
  const [open, setOpen] = useState(Boolean(props.open));
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name={props.icon} />
        <span class={props.item.tool === "shell" ? "label command" : "label"}>
          {props.label.slice(0, SUMMARY_LENGTH)}
        </span>
        <Icon name={open ? "chevron-down" : "chevron-right"} />
        <State item={props.item} />
      </summary>
      {open && <div class="body">{props.children}</div>}
    </details>
  );
}

function Prompt({ item }: Props) {
  return (
    <>
      <div class="bubble">
        <Plain text={item.text} name="prompt.md" />
        {item.attachments?.length ? (
          <div class="chips">
            {item.attachments.map((label) => (
              <span class="chip" title={label}>
                <Icon name="attach" />
                <span class="label">{label}</span>
              </span>
            ))}
          </div>
        ) : null}
      </div>
      <Note item={item} />
    </>
  );
}

function Reply({ item }: Props) {
  return (
    <>
      <Markdown text={item.text} />
      <Note item={item} />
      <button
        type="button"
        class="flat icon copy-reply codicon codicon-copy"
        title="Copy message"
        aria-label="Copy message"
        onClick={(event) => copy(event.currentTarget, item.text)}
      />
    </>
  );
}

function Tool({ item }: Props) {
  return (
    <Fold item={item} icon={TOOL_ICONS[item.tool ?? "other"]} label={item.text}>
      {(item.tool === "shell" || !item.paths?.length) && (
        <Plain text={item.text} name="command.sh" />
      )}
      {item.paths?.map((path) => (
        <button type="button" class="link" title={path} onClick={() => act("openPlace", path)}>
          {path.split(/[/\\]/).at(-1)}
        </button>
      ))}
      {item.diff && <Plain text={item.diff} name="change.diff" />}
      {item.output && <Plain text={item.output} name="output.log" />}
      <Note item={item} />
    </Fold>
  );
}

function Line({ item, icon }: Props & { icon: string }) {
  const remedy = item.action && REMEDIES[item.action];

  return (
    <div class="line">
      <Icon name={item.state === "running" ? STATE_ICONS.running : icon} />
      <div>
        {item.title && <strong>{item.title}</strong>}
        <Sentence text={item.text} />
        <Note item={item} />
        {remedy && (
          <button type="button" class="secondary" onClick={() => act("run", remedy.command)}>
            {remedy.label}
          </button>
        )}
      </div>
    </div>
  );
}

function content(item: Item) {
  switch (item.kind) {
    case "user":
      return <Prompt item={item} />;
    case "assistant":
      return <Reply item={item} />;
    case "tool":
      return <Tool item={item} />;
    case "thought":
      return (
        <Fold item={{ ...item, state: undefined }} icon="lightbulb" label="Thinking">
          <Markdown text={item.text} />
        </Fold>
      );
    case "summary":
      return (
        <Fold item={item} icon="note" label={item.title ?? "Summary"} open>
          <Markdown text={item.text} />
          <Note item={item} />
        </Fold>
      );
    case "sentinel":
      return <Line item={item} icon="bell" />;
    case "notice":
      return <Line item={item} icon={item.state === "failed" ? "warning" : "info"} />;
    case "error":
      return <Line item={item} icon="error" />;
  }
}

export function ItemView({ item: { value: item } }: { item: Signal<Item> }) {
  return (
    <article
      id={`item-${item.id}`}
      class={`item ${item.kind}`}
      data-state={item.state}
      aria-label={item.title ?? (item.kind === "user" ? "You" : item.kind)}
      tabIndex={-1}
    >
      {content(item)}
    </article>
  );
}
