/** Completion in the prompt: `/` at its start for commands, `@` anywhere for files and skills. */

import { useEffect, useState } from "preact/hooks";
import type { Chip } from "../../messages";
import { host, type OpenChat, report } from "./state";

export interface Suggestion {
  label: string;
  description?: string;
  /** The prompt up to the caret, once this is chosen. */
  completed: string;
  chip?: Chip;
  /** It matched what was typed a moment ago, and the list is about to change. */
  stale?: boolean;
}

export function useSuggestions(chat: OpenChat, beforeCaret: string): Suggestion[] {
  const query = /(?:^|\s)@(\S*)$/.exec(beforeCaret.slice(-300))?.[1];
  const [found, setFound] = useState<{ query: string; chips: Chip[] }>();
  useEffect(() => {
    let current = true;
    if (query === undefined) setFound(undefined);
    else
      host.call("mentions", query).then((chips) => current && setFound({ query, chips }), report);
    return () => {
      current = false;
    };
  }, [query]);

  if (query !== undefined) {
    const kept = beforeCaret.slice(0, -query.length - 1);
    // The `@` goes, or an agent that expands it would be sent the file twice.
    return (found?.chips ?? []).map((chip) => ({
      label: chip.label,
      description: chip.kind === "skill" ? "skill" : chip.place.slice(0, -chip.label.length),
      completed: chip.kind === "skill" ? kept : `${kept}${chip.place} `,
      chip,
      stale: found?.query !== query,
    }));
  }
  const typed = /^\/(\S*)$/.exec(beforeCaret)?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  const place = (name: string) => name.toLowerCase().indexOf(typed);
  return chat.controls.value.commands
    .filter(({ name }) => place(name) >= 0)
    .toSorted((a, b) => place(a.name) - place(b.name))
    .map(({ name, description }) => ({ label: `/${name}`, description, completed: `/${name} ` }));
}
