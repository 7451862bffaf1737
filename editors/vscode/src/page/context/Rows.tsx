/** A tree of rows. One with children unfolds, and one with an item leads to it in the chat. */

import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Row } from "../../protocol";
import { noteWithTime } from "../../wording";
import { Icon, percentOf } from "../widgets";
import { colorClass } from "./figures";

/** Keeps "12 s ago" true. */
const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, 1000);

type Reveal = (itemId: string) => void;

export function Rows({ rows, reveal }: { rows: Row[]; reveal: Reveal }) {
  return (
    <ul class="rows">
      {rows.map((row) => (
        <RowView key={row.id} row={row} reveal={reveal} />
      ))}
    </ul>
  );
}

function RowView({ row, reveal }: { row: Row; reveal: Reveal }) {
  // Folded, a row with no value of its own would say nothing.
  const [open, setOpen] = useState(!row.value && Boolean(row.children));
  const { children, itemId } = row;
  const unfolds = Boolean(children?.length);
  const note = noteWithTime(row, row.time ? Math.max(now.value, Date.now()) : 0);
  const label = [row.label, row.exact ?? row.value, row.percent, note].filter(Boolean).join(", ");
  const attributes = {
    class: `row ${row.severity ?? ""} ${row.muted ? "muted" : ""}`,
    title: [row.label, row.exact].filter(Boolean).join(": "),
    "aria-label": label,
  };
  const cells = (
    <>
      <span class={row.color === undefined ? "symbol" : `symbol ${colorClass(row.color)}`}>
        <Icon name={row.icon} />
      </span>
      <span class="words">
        <span class="name">{row.label}</span>
        {unfolds && <Icon name={open ? "chevron-down" : "chevron-right"} />}
        {note && <span class="note">{note}</span>}
      </span>
      {row.fraction !== undefined && (
        <span class={`share ${colorClass(row.color ?? 0)}`}>
          <span style={{ width: percentOf(row.fraction) }} />
        </span>
      )}
      <span class="value">{row.value}</span>
      <span class="percent">{row.percent}</span>
    </>
  );
  const activate = () => {
    if (unfolds) setOpen(!open);
    if (itemId && !open) reveal(itemId);
  };

  return (
    <li>
      {unfolds || itemId ? (
        <button
          type="button"
          {...attributes}
          aria-expanded={unfolds ? open : undefined}
          aria-description={itemId && "Shows this in the chat"}
          onClick={activate}
        >
          {cells}
        </button>
      ) : (
        // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls
        <div role="group" {...attributes}>
          {cells}
        </div>
      )}
      {open && children && <Rows rows={children} reveal={reveal} />}
    </li>
  );
}
