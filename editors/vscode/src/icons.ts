import type { Meter, Status } from "./protocol";

/** The codicon for what a chat is doing, as VS Code names it. An idle chat has none. */
export function activityIcon({ state }: Status): string | undefined {
  if (state === "idle") return undefined;
  if (state === "asking") return "bell-dot";
  return state === "compacting" || state === "summarizing" ? "sync~spin" : "loading~spin";
}

export function meterIcon(meter: Meter): string {
  if (meter.state === "unknown") return "circle-large-outline";
  if (meter.state === "cleared") return "fold";
  return meter.basis === "estimated" ? "color-mode" : "pie-chart";
}
