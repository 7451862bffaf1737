import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { activityIcon } from "../../icons";
import type { ContextCalls, ContextPushes, ContextView } from "../../messages";
import type { Section } from "../../protocol";
import { Host } from "../host";
import { Icon, IconButton, mount } from "../widgets";
import { BarView, ChartView } from "./figures";
import { Rows } from "./Rows";

const host = new Host<ContextPushes, ContextCalls>();
/** Null until the host has spoken. */
const view = signal<ContextView | undefined | null>(null);
const close = () => host.call("close");
const reveal = (itemId: string) => void host.call("reveal", itemId);

function SectionView({ section }: { section: Section }) {
  const [open, setOpen] = useState(!section.collapsed);
  return (
    <details id={section.id} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name={open ? "chevron-down" : "chevron-right"} />
        <h2>{section.title}</h2>
      </summary>
      {section.note && <p class="note">{section.note}</p>}
      {section.chart && <ChartView chart={section.chart} />}
      <Rows rows={section.rows} reveal={reveal} />
    </details>
  );
}

function Readings({ view: { meter, panel, status } }: { view: ContextView }) {
  return (
    <>
      <div class="headline">
        <h1 class={meter.severity} title={meter.tooltip}>
          {panel.headline}
        </h1>
        <span class="note" role="status">
          <Icon name={activityIcon(status)} /> {status.label}
        </span>
      </div>
      <p class="caption">{panel.caption}</p>
      {panel.bar && (
        <BarView
          bar={panel.bar}
          label={meter.text}
          rows={panel.sections.flatMap((section) => section.rows)}
        />
      )}
      <div class="sections">
        {panel.sections.map((section) => (
          <SectionView key={section.id} section={section} />
        ))}
      </div>
    </>
  );
}

function Panel() {
  const shown = view.value;
  if (shown === null) return null;
  return (
    <main>
      <header>
        <span class="label">{shown?.title}</span>
        {shown?.meter.state === "known" && (
          <button type="button" class="flat" onClick={() => host.call("compact")}>
            <Icon name="fold" /> Compact
          </button>
        )}
        <IconButton icon="close" label="Close" onClick={close} />
      </header>
      {shown ? <Readings view={shown} /> : <p class="caption">Open a chat to see its context.</p>}
    </main>
  );
}

host.listen({
  view: (next) => {
    view.value = next;
  },
});
document.addEventListener("keydown", (event) => event.key === "Escape" && close());
mount(<Panel />);
void host.call("ready");
