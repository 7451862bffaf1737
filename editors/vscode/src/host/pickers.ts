/** The quick picks for a chat's provider, its settings and its attachments. */

import { commands, type QuickPickItem, QuickPickItemKind, ThemeIcon, window } from "vscode";
import type { Chip } from "../messages";
import type { Picker } from "../protocol";
import { skillChip } from "./attachments";
import type { Chat } from "./chats";
import { withoutIcons } from "./inert";
import type { Server } from "./server";

const tick = (current: boolean) => new ThemeIcon(current ? "check" : "blank");

export async function pickProvider(
  server: Server,
  placeHolder: string,
  current?: string,
): Promise<string | undefined> {
  const { providers } = await server.request("ullage/providers", {});
  const entries = (available: boolean) =>
    providers
      .filter((provider) => provider.available === available)
      .map((provider) => ({
        label: withoutIcons(provider.title),
        description: withoutIcons(provider.problem ?? provider.note ?? ""),
        iconPath: available ? tick(provider.id === current) : new ThemeIcon("circle-slash"),
        provider,
      }));
  const picked = await window.showQuickPick<QuickPickItem & { provider?: (typeof providers)[0] }>(
    [
      ...entries(true),
      { label: "Not set up", kind: QuickPickItemKind.Separator },
      ...entries(false),
    ],
    { placeHolder },
  );
  if (picked?.provider?.available === false) throw new Error(picked.provider.problem);
  return picked?.provider?.id;
}

export async function changeSetting(server: Server, chat: Chat, id: Picker["id"]): Promise<void> {
  const { sessionId, controls } = chat;
  const picker = controls.pickers.find((candidate) => candidate.id === id);
  const choices = (picker?.choices ?? []).map((choice) => ({
    label: withoutIcons(choice.label),
    description: withoutIcons(choice.description ?? ""),
    iconPath: tick(choice.id === picker?.current),
    choose: async () => choice.id,
  }));
  const other = {
    label: "Another model...",
    iconPath: new ThemeIcon("edit"),
    choose: () =>
      window.showInputBox({ prompt: `A model id that ${controls.providerTitle} knows` }),
  };
  const entries = id === "model" ? [...choices, other] : choices;
  if (!entries.length) throw new Error(`${controls.providerTitle} has offered no choice of ${id}.`);
  const picked = await window.showQuickPick(entries, {
    placeHolder: picker?.title,
    matchOnDescription: true,
  });
  const value = await picked?.choose();
  if (!value) return;
  if (id === "model") await server.request("ullage/switch", { sessionId, model: value });
  else await server.request("ullage/configure", { sessionId, [id]: value });
}

export async function pickSkill(server: Server): Promise<Chip | undefined> {
  const { skills, folder } = await server.request("ullage/skills", {});
  if (!skills.length) throw new Error(`There are no skills yet. Save Markdown files in ${folder}.`);
  const picked = await window.showQuickPick(
    skills.map((skill) => ({ label: withoutIcons(skill.name), skill })),
    { placeHolder: "Skill to add to the prompt" },
  );
  return picked && skillChip(picked.skill);
}

export async function pickAttachment(): Promise<void> {
  const picked = await window.showQuickPick(
    [
      { label: "$(selection) Selection", command: "ullage.attachSelection" },
      { label: "$(file) Current file", command: "ullage.attachFile" },
      { label: "$(warning) Problems in the current file", command: "ullage.attachProblems" },
      { label: "$(book) Skill...", command: "ullage.attachSkill" },
    ],
    { placeHolder: "Add to the prompt. For any other file, type @ in the chat" },
  );
  if (picked) await commands.executeCommand(picked.command);
}
