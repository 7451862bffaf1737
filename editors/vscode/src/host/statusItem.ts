/** The meter in the status bar, and the short summary behind it. */

import {
  commands,
  type Disposable,
  type QuickPickItem,
  QuickPickItemKind,
  StatusBarAlignment,
  ThemeColor,
  ThemeIcon,
  window,
} from "vscode";
import { activityIcon, meterIcon } from "../icons";
import { noteWithTime } from "../wording";
import type { Chats } from "./chats";
import { withoutIcons } from "./inert";

const BACKGROUNDS = {
  normal: undefined,
  warning: new ThemeColor("statusBarItem.warningBackground"),
  critical: new ThemeColor("statusBarItem.errorBackground"),
};

export function showStatusItem(chats: Chats): Disposable {
  const item = window.createStatusBarItem("meter", StatusBarAlignment.Right, 100);
  item.name = "ullage Context Meter";
  chats.onDidChange(() => {
    const { active: chat, problem } = chats;
    if (chat) {
      const text = [chat.meter.text, chat.status.label].filter(Boolean).join(" · ");
      item.text = `$(${activityIcon(chat.status) ?? meterIcon(chat.meter)}) ${withoutIcons(text)}`;
      item.tooltip = chat.meter.tooltip;
      item.accessibilityInformation = { label: `${text}. ${chat.meter.tooltip}`, role: "button" };
      item.backgroundColor = BACKGROUNDS[chat.meter.severity];
      item.command = "ullage.showSummary";
    } else if (problem) {
      item.text = "$(warning) ullage";
      item.tooltip = problem.title;
      item.accessibilityInformation = item.backgroundColor = undefined;
      item.command = "ullage.showChat";
    }
    if (chat || problem) item.show();
    else item.hide();
  });
  return item;
}

type Entry = QuickPickItem & { command?: string };

const action = (label: string, iconName: string, command: string): Entry => ({
  label,
  iconPath: new ThemeIcon(iconName),
  command,
});

export function showSummary(chats: Chats): void {
  const picker = window.createQuickPick<Entry>();
  const tokenLogs = action("Token logs", "graph-line", "ullage.showContext");
  const actions = [
    { label: "", kind: QuickPickItemKind.Separator },
    tokenLogs,
    action("Compact chat", "fold", "ullage.compact"),
    action("Show chat", "comment-discussion", "ullage.showChat"),
  ];
  const draw = () => {
    if (!chats.active) return picker.hide();
    const { controls, panel } = chats.active;
    const chosen = picker.activeItems.find((entry) => entry.command) ?? tokenLogs;
    picker.placeholder = `${controls.providerTitle} · ${controls.title}`;
    picker.items = [
      ...panel.summary.map((row) => ({
        label: withoutIcons([row.label, row.value].filter(Boolean).join(": ")),
        description: withoutIcons([row.percent, noteWithTime(row)].filter(Boolean).join(" · ")),
        iconPath: new ThemeIcon(row.icon),
      })),
      ...actions,
    ];
    picker.activeItems = [chosen];
  };
  const following = chats.onDidChange(draw);
  picker.onDidAccept(() => {
    const command = picker.selectedItems[0]?.command ?? "ullage.showContext";
    picker.hide();
    void commands.executeCommand(command);
  });
  picker.onDidHide(() => {
    following.dispose();
    picker.dispose();
  });
  draw();
  picker.show();
}
