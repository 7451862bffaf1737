/** Something that the user must decide. It never takes the focus, so typing cannot answer it. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PendingAsk } from "../../messages";
import type { AskOption } from "../../protocol";
import { Icon, IconButton } from "../widgets";
import { act } from "./state";
import { Diff } from "./texts";

const ICONS = {
  permission: "shield",
  question: "question",
  trust: "workspace-trusted",
  review: "note",
  window: "warning",
};
const FILE_NAMES = { text: "request.txt", command: "command.sh", diff: "change.diff" };
/** A click that comes sooner was aimed at whatever stood there before, such as the last ask. */
const UNREAD_MS = 600;

/** What was typed into each ask, so that a look at another chat does not lose it. */
const typed = new Map<number, string>();

function Detail({ text, format }: { text: string; format: keyof typeof FILE_NAMES }) {
  const box = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const resizes = new ResizeObserver(() =>
      setOverflows(element.scrollHeight > element.clientHeight),
    );
    resizes.observe(element);
    return () => resizes.disconnect();
  }, []);
  return (
    <>
      <div class={`detail ${format}`} ref={box}>
        {format === "diff" ? <Diff text={text} /> : <pre class="plain">{text}</pre>}
      </div>
      {overflows && (
        <p class="line warning overflow">
          <Icon name="warning" />
          <span>
            Only part is in view. Scroll, or{" "}
            <button
              type="button"
              class="link"
              onClick={() => act("preview", text, FILE_NAMES[format])}
            >
              show all in an editor
            </button>
          </span>
        </p>
      )}
    </>
  );
}

export function AskCard({ ask, waiting }: { ask: PendingAsk; waiting: number }) {
  const { input, detailFormat = "text" } = ask;
  const [unread, setUnread] = useState(true);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setUnread(false), UNREAD_MS);
    return () => clearTimeout(timer);
  }, []);
  // A summary under review comes both to read and to edit.
  const detail = ask.detail === input?.value ? undefined : ask.detail;
  // A standing permission is the rarer and weightier answer, so it goes last and looks lesser.
  const isStanding = ({ kind }: AskOption) => ask.kind === "permission" && kind === "allowAlways";
  const options = ask.options.toSorted((a, b) => Number(isStanding(a)) - Number(isStanding(b)));
  const [text, setText] = useState(typed.get(ask.key) ?? input?.value ?? "");
  const answer = (option?: AskOption) =>
    act("answer", ask.key, { optionId: option?.id, text: text.trim() ? text : undefined });
  const denial = ask.options.find((option) => option.kind === "deny");
  const textAnswers = ask.kind === "question";
  const submitText = () => text.trim() && answer(textAnswers ? undefined : denial);
  const field = input && {
    value: text,
    placeholder: input.label,
    "aria-label": input.label,
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) => {
      typed.set(ask.key, value);
      setText(value);
    },
  };

  return (
    <section class={`ask ${ask.kind}`} aria-label={ask.title}>
      <header>
        <Icon name={ICONS[ask.kind]} />
        <h2>{ask.title}</h2>
        {waiting > 1 && <span class="note">1 of {waiting}</span>}
        <IconButton icon="close" label="Dismiss" onClick={() => act("answer", ask.key, {})} />
      </header>
      {detail && <Detail text={detail} format={detailFormat} />}
      {ask.warning && (
        <p class="line warning">
          <Icon name="warning" />
          {ask.warning}
        </p>
      )}
      {input?.multiline && <textarea {...field} />}
      <div class="options">
        {options.map((option, index) => (
          <button
            type="button"
            class={isStanding(option) ? "link" : index || textAnswers ? "secondary" : "primary"}
            disabled={unread}
            onClick={() => answer(option)}
          >
            {option.label}
            {option.description && <span class="description">{option.description}</span>}
          </button>
        ))}
      </div>
      {input && !input.multiline && (
        <div class="answer">
          <input
            type="text"
            {...field}
            onKeyDown={(event) => event.key === "Enter" && !event.isComposing && submitText()}
          />
          {textAnswers && <IconButton icon="send" label="Answer" onClick={submitText} />}
        </div>
      )}
    </section>
  );
}
