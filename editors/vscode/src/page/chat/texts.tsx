/** The ways in which text is drawn: as Markdown, as it is, as a sentence and as a diff. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { codeOf, Drawing } from "../markdown/drawing";
import { act } from "./state";

const COPIED_MS = 1500;
const FOLDED_LENGTH = 3000;

export function copy(button: Element, text: string): void {
  act("copy", text);
  button.classList.replace("codicon-copy", "codicon-check");
  setTimeout(() => button.classList.replace("codicon-check", "codicon-copy"), COPIED_MS);
}

function onClick(event: MouseEvent): void {
  const target = event.target as Element;
  const place = target.closest<HTMLElement>("[data-place]")?.dataset.place;
  if (place) {
    // VS Code's own handler would treat the link as an anchor, and scroll.
    event.stopPropagation();
    event.preventDefault();
    act("openPlace", place);
  } else if (target.matches(".copy")) {
    copy(target, codeOf(target.parentElement as Element));
  }
}

export function Markdown({ text }: { text: string }) {
  const root = useRef<HTMLDivElement>(null);
  const drawing = useRef<Drawing>(null);
  useLayoutEffect(() => {
    const element = root.current as HTMLElement;
    element.onclick = onClick;
    drawing.current = new Drawing(element);
    return () => drawing.current?.stop();
  }, []);
  useLayoutEffect(() => drawing.current?.show(text), [text]);
  return <div class="markdown" ref={root} />;
}

/** Long text shows its start. All of it opens in an editor, which is made for that. */
export function Plain({ text, name }: { text: string; name: string }) {
  const shown = text.slice(0, FOLDED_LENGTH);
  return (
    <>
      {name.endsWith(".diff") ? <Diff text={shown} /> : <pre class="plain">{shown}</pre>}
      {shown.length < text.length && (
        <button type="button" class="link" onClick={() => act("preview", text, name)}>
          Show all in an editor
        </button>
      )}
    </>
  );
}

/** The server's own sentences put names and commands in backticks. */
export function Sentence({ text }: { text: string }) {
  return (
    <span class="plain">
      {text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}
    </span>
  );
}

const SIGNS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Diff({ text }: { text: string }) {
  const lines = text.replace(/\n$/, "").split("\n");
  const isHeader = (at: number) =>
    lines[at]?.startsWith("--- ") &&
    lines[at + 1]?.startsWith("+++ ") &&
    lines[at + 2]?.startsWith("@@");
  // One element for each run of like lines, since a diff may have thousands.
  const runs: { kind: string; lines: string[] }[] = [];
  lines.forEach((line, at) => {
    const kind = isHeader(at) || isHeader(at - 1) ? "hunk" : (SIGNS[line.charAt(0)] ?? "same");
    const run = runs.at(-1);
    if (run?.kind === kind) run.lines.push(line);
    else runs.push({ kind, lines: [line] });
  });
  return (
    <pre class="plain diff">
      {runs.map((run) => (
        <span class={run.kind}>{`${run.lines.join("\n")}\n`}</span>
      ))}
    </pre>
  );
}
