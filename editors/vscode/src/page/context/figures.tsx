/** The bar and the chart. The server gives every length as a fraction. */

import type { Bar, Chart, Mark, Row } from "../../protocol";
import { Icon, percentOf } from "../widgets";

const PALETTE_SIZE = 8;
const EVENT_ICONS = { compaction: "fold", handoff: "arrow-swap" };

export const colorClass = (color: number) => `color-${color % PALETTE_SIZE}`;

function Legend({ marks, rows }: { marks: Mark[]; rows: Row[] }) {
  return (
    <figcaption>
      <ul class="legend">
        {rows.map(
          ({ color, label, value, exact }) =>
            color !== undefined && (
              <li title={exact}>
                <span class={`swatch ${colorClass(color)}`} />
                {label} <b>{value}</b>
              </li>
            ),
        )}
      </ul>
      <ul class="legend">
        {marks.map(({ kind, label }) => (
          <li>
            <span class={`mark ${kind}`} />
            {label}
          </li>
        ))}
      </ul>
    </figcaption>
  );
}

/** Those of `rows` that have a colour name the segments. */
export function BarView({ bar, label, rows }: { bar: Bar; label: string; rows: Row[] }) {
  const description = [label, ...bar.segments.map((segment) => segment.label)].join(". ");
  return (
    <figure>
      <div class="bar" role="img" aria-label={description}>
        {bar.segments.map((segment) => (
          <span
            class={`segment ${colorClass(segment.color)}`}
            style={{ width: percentOf(segment.fraction) }}
            title={segment.label}
          />
        ))}
        {bar.marks.map((mark) => (
          <span
            class={`mark ${mark.kind}`}
            style={{ left: percentOf(mark.fraction) }}
            title={mark.label}
          />
        ))}
      </div>
      <Legend marks={bar.marks} rows={rows} />
    </figure>
  );
}

export function ChartView({ chart }: { chart: Chart }) {
  return (
    <figure>
      <div class="chart" role="img" aria-label={chart.description}>
        {chart.points.map(({ event, estimated, fraction, label }) => (
          <span class={event ? "point event" : "point"} title={label}>
            {event && <Icon name={EVENT_ICONS[event]} />}
            {fraction !== undefined && (
              <span
                class={estimated ? "column estimated" : "column"}
                style={{ height: percentOf(fraction) }}
              />
            )}
          </span>
        ))}
        {chart.marks.map((mark) => (
          <span
            class={`mark ${mark.kind}`}
            style={{ bottom: percentOf(mark.fraction) }}
            title={mark.label}
          />
        ))}
      </div>
    </figure>
  );
}
