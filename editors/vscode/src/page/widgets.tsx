/** The small parts that both pages use. */

import { type ComponentChild, render } from "preact";

export function mount(page: ComponentChild): void {
  render(page, document.getElementById("page") as HTMLElement);
}

export function Icon({ name, spin }: { name: string; spin?: boolean }) {
  const classes = `codicon codicon-${name}${spin ? " codicon-modifier-spin" : ""}`;
  return <span class={classes} aria-hidden="true" />;
}

export function IconButton(props: { icon: string; label: string; onClick: () => unknown }) {
  return (
    <button
      type="button"
      class="flat icon"
      title={props.label}
      aria-label={props.label}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}

export const percentOf = (fraction: number) => `${fraction * 100}%`;
