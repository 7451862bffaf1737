/** VS Code reads markup into some plain strings. These keep foreign text from using it. */

/** For status items and quick picks, where `$(name)` draws an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** For notifications, where `[label](command:...)` is a live link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
