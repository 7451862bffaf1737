/** The prompt box, with its attachments, its completions and the chat's pickers. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Command } from "../../messages";
import type { Picker } from "../../protocol";
import { Icon, IconButton } from "../widgets";
import { type Suggestion, useSuggestions } from "./completion";
import { act, failure, host, type OpenChat, report, shownChat } from "./state";

const CHIP_ICONS = { selection: "selection", file: "file", diagnostics: "warning", skill: "book" };
const PICKERS: Record<Picker["id"], { command: Command; icon?: string }> = {
  model: { command: "pickModel" },
  mode: { command: "pickMode", icon: "shield" },
  effort: { command: "pickEffort", icon: "lightbulb" },
};

export const focusPrompt = () => document.getElementById("prompt")?.focus();

export function Composer({ chat }: { chat: OpenChat }) {
  const text = chat.draft.value;
  const box = useRef<HTMLTextAreaElement>(null);
  const sending = useRef(false);
  /** Undefined once the list is dismissed, until the next keystroke. */
  const [beforeCaret, setBeforeCaret] = useState<string>();
  const [chosen, setChosen] = useState(0);
  const suggestions = useSuggestions(chat, beforeCaret ?? "");
  const selected = Math.min(chosen, suggestions.length - 1);
  const suggestion = suggestions[selected];
  const { busy } = chat.status.value;
  const canSend = Boolean(text.trim() || chat.chips.value.length);

  useLayoutEffect(() => {
    document.getElementById(`suggestion-${selected}`)?.scrollIntoView({ block: "nearest" });
  }, [selected]);

  const send = async () => {
    const sent = chat.draft.peek();
    if (!(sent.trim() || chat.chips.peek().length) || sending.current) return;
    sending.current = true;
    failure.value = "";
    setBeforeCaret(undefined);
    try {
      await host.call("send", chat.id, sent);
      // The chat may have been loaded again meanwhile, with the sent text still in its box.
      const shown = shownChat();
      const latest = shown?.id === chat.id ? shown : chat;
      const now = latest.draft.peek();
      if (now.startsWith(sent)) latest.setDraft(now.slice(sent.length));
      latest.transcript.toEnd();
    } catch (error) {
      report(error);
    }
    sending.current = false;
  };

  const complete = ({ completed, chip }: Suggestion) => {
    const element = box.current as HTMLTextAreaElement;
    element.setRangeText(completed, 0, beforeCaret?.length ?? 0, "end");
    chat.setDraft(element.value);
    if (chip) act("attach", chat.id, chip);
    setBeforeCaret(undefined);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || event.shiftKey || event.altKey) return;
    const move = (by: number) =>
      setChosen((selected + by + suggestions.length) % suggestions.length);
    const accept = () => suggestion && !suggestion.stale && complete(suggestion);
    const lastPrompt = chat.transcript.latest("user")?.text;
    const actions: Record<string, (() => unknown) | undefined> = suggestion
      ? {
          ArrowDown: () => move(1),
          ArrowUp: () => move(-1),
          Tab: accept,
          Enter: suggestion.label === text ? send : accept,
          Escape: () => setBeforeCaret(undefined),
        }
      : { Enter: send, ArrowUp: !text && lastPrompt ? () => chat.setDraft(lastPrompt) : undefined };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    // Enter, still held after it answered an ask or chose a file, must not send the draft.
    if (!(event.repeat && action === send)) action();
  };

  return (
    <div class="composer">
      {suggestion && <Suggestions all={suggestions} selected={selected} choose={complete} />}
      <Chips chat={chat} />
      <textarea
        id="prompt"
        ref={box}
        value={text}
        aria-label="Prompt"
        aria-autocomplete="list"
        aria-controls={suggestion && "suggestions"}
        aria-activedescendant={suggestion && `suggestion-${selected}`}
        placeholder={busy ? "Queue a prompt" : `Ask ${chat.controls.value.providerTitle}`}
        onInput={({ currentTarget: { value, selectionStart } }) => {
          chat.setDraft(value);
          setBeforeCaret(value.slice(0, selectionStart));
          setChosen(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => setBeforeCaret(undefined)}
      />
      <div class="tools">
        <Pickers chat={chat} />
        {busy && <IconButton icon="stop-circle" label="Stop" onClick={() => act("run", "stop")} />}
        {(canSend || !busy) && (
          <span class={canSend ? "send" : "send idle"}>
            <IconButton icon="send" label={busy ? "Queue" : "Send"} onClick={send} />
          </span>
        )}
      </div>
    </div>
  );
}

function Suggestions(props: {
  all: Suggestion[];
  selected: number;
  choose: (suggestion: Suggestion) => void;
}) {
  return (
    <div id="suggestions" role="listbox" aria-label="Suggestions" aria-busy={props.all[0]?.stale}>
      {props.all.map((suggestion, index) => (
        <div
          id={`suggestion-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === props.selected}
          title={suggestion.description}
          onMouseDown={(event) => {
            event.preventDefault();
            props.choose(suggestion);
          }}
        >
          {suggestion.chip && <Icon name={CHIP_ICONS[suggestion.chip.kind]} />}
          <span class="label">{suggestion.label}</span>
          <span class="description">{suggestion.description}</span>
        </div>
      ))}
    </div>
  );
}

function Chips({ chat }: { chat: OpenChat }) {
  const chips = chat.chips.value;
  return chips.length ? (
    <div class="chips">
      {chips.map((chip, index) => (
        <span class="chip" title={chip.place}>
          <Icon name={CHIP_ICONS[chip.kind]} />
          <span class="label">{chip.label}</span>
          <IconButton
            icon="close"
            label={`Remove ${chip.label}`}
            onClick={() => act("detach", chat.id, index)}
          />
        </span>
      ))}
    </div>
  ) : null;
}

function Pickers({ chat }: { chat: OpenChat }) {
  const { providerTitle, pickers } = chat.controls.value;
  const button = (title: string, label: string, { command, icon }: (typeof PICKERS)["model"]) => (
    <button
      type="button"
      class="flat picker"
      title={`${title}: ${label}`}
      aria-label={`${title}: ${label}`}
      aria-haspopup="listbox"
      onClick={() => act("run", command)}
    >
      {icon && <Icon name={icon} />}
      <span class="label">{label}</span>
      {!icon && <Icon name="chevron-down" />}
    </button>
  );
  return (
    <div class="pickers">
      <IconButton icon="add" label="Add context" onClick={() => act("run", "pickAttachment")} />
      {button("Provider", providerTitle, { command: "pickProvider" })}
      {pickers.map(({ id, title, currentLabel }) => button(title, currentLabel, PICKERS[id]))}
    </div>
  );
}
