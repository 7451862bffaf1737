/** The small parts that both pages use. */

import { type ComponentChild, render } from "preact";

export function mount(page: ComponentChild): void {
  render(page, document.getElementById("page") as HTMLElement);
}

/** Takes a name as VS Code's own API does, such as `check` or `loading~spin`. */
export function Icon({ name }: { name: string | undefined }) {
  const classes = name?.replace("~", " codicon-modifier-");
  return classes ? <span class={`codicon codicon-${classes}`} aria-hidden="true" /> : null;
}

export function IconButton(props: { icon: string; label: string; onClick: () => unknown }) {
  return (
    <button
      type="button"
      class="flat icon"
      title={props.label}
      aria-label={props.label}
      // By a double click's second half, Send has become Stop and the next row has moved up.
      onClick={(event) => event.detail < 2 && props.onClick()}
    >
      <Icon name={props.icon} />
    </button>
  );
}

export const percentOf = (fraction: number) => `${fraction * 100}%`;
