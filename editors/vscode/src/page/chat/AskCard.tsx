/** Something that the user must decide. It never takes the focus, so typing cannot answer it. */

import { useState } from "preact/hooks";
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

export function AskCard({ ask, waiting }: { ask: PendingAsk; waiting: number }) {
  const { input, detailFormat = "text" } = ask;
  // A summary under review comes both to read and to edit.
  const detail = ask.detail === input?.value ? undefined : ask.detail;
  // A standing permission is the rarer and weightier answer, so it goes last and looks lesser.
  const isStanding = ({ kind }: AskOption) => ask.kind === "permission" && kind === "allowAlways";
  const options = ask.options.toSorted((a, b) => Number(isStanding(a)) - Number(isStanding(b)));
  const [text, setText] = useState(input?.value ?? "");
  const answer = (option?: AskOption) =>
    act("answer", ask.key, { optionId: option?.id, text: text.trim() ? text : undefined });
  const denial = ask.options.find((option) => option.kind === "deny");
  const textAnswers = ask.kind === "question";
  const submitText = () => text.trim() && answer(textAnswers ? undefined : denial);
  const field = input && {
    value: text,
    placeholder: input.label,
    "aria-label": input.label,
    onInput: (event: { currentTarget: { value: string } }) => setText(event.currentTarget.value),
  };

  return (
    <section class={`ask ${ask.kind}`} aria-label={ask.title}>
      <header>
        <Icon name={ICONS[ask.kind]} />
        <h2>{ask.title}</h2>
        {waiting > 1 && <span class="note">1 of {waiting}</span>}
        {detail && detailFormat !== "text" && (
          <IconButton
            icon="go-to-file"
            label="Show in an editor"
            onClick={() => act("preview", detail, FILE_NAMES[detailFormat])}
          />
        )}
        <IconButton icon="close" label="Dismiss" onClick={() => act("answer", ask.key, {})} />
      </header>
      {detail && (
        <div class={`detail ${detailFormat}`}>
          {detailFormat === "diff" ? <Diff text={detail} /> : <pre class="plain">{detail}</pre>}
        </div>
      )}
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
            // The second click of a double click would answer the next ask, unread.
            onClick={(event) => event.detail < 2 && answer(option)}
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
