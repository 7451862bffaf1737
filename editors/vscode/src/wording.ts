/** The few words that a client has to make itself, because they depend on its clock. */

const UNITS = [
  [86_400, "d"],
  [3_600, "h"],
  [60, "min"],
  [1, "s"],
] as const;

export function relativeTime(time: number, now = Date.now()): string {
  const seconds = Math.abs(time - now) / 1000;
  // Days start at two, since "in 1 d" says too little about a quota that resets in 47 hours.
  const unit = UNITS.find(([size, name]) => seconds >= (name === "d" ? 2 * size : size));
  if (!unit) return "just now";
  const amount = `${Math.floor(seconds / unit[0])} ${unit[1]}`;
  return time < now ? `${amount} ago` : `in ${amount}`;
}

export function noteWithTime(row: { note?: string; time?: number }, now = Date.now()): string {
  return [row.note, row.time && relativeTime(row.time, now)].filter(Boolean).join(" ");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
