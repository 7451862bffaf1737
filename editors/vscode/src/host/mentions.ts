/** What `@` offers: the workspace's files and the user's skills. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import fuzzysort from "fuzzysort";
import {
  RelativePattern,
  TabInputText,
  Uri,
  type WorkspaceFolder,
  window,
  workspace,
} from "vscode";
import type { Chip } from "../messages";
import { fileChip, skillChip } from "./attachments";
import type { Server } from "./server";

const OFFERED = 30;
const LISTED = 100_000;
const FRESH_MS = 10_000;

export class Mentions {
  private listing?: { time: number; chips: Promise<Chip[]> };

  constructor(private readonly server: Server) {}

  async find(query: string): Promise<Chip[]> {
    if (!this.listing || Date.now() - this.listing.time > FRESH_MS) {
      this.listing = { time: Date.now(), chips: this.list() };
    }
    const chips = await this.listing.chips;
    if (!query) return chips.slice(0, OFFERED);
    const key = (chip: Chip) => (chip.kind === "skill" ? chip.label : chip.place);
    return fuzzysort
      .go(query, chips, { key, limit: OFFERED, threshold: 0 })
      .map((match) => match.obj);
  }

  private async list(): Promise<Chip[]> {
    const [{ skills }, ...files] = await Promise.all([
      this.server.request("ullage/skills", {}),
      ...(workspace.workspaceFolders ?? []).map(filesOf),
    ]);
    const inTabs = window.tabGroups.all
      .flatMap((group) => group.tabs)
      .flatMap(({ input }) => (input instanceof TabInputText ? [input.uri] : []))
      .filter((uri) => uri.scheme === "file");
    const chips = [
      ...inTabs.map(fileChip),
      ...skills.map(skillChip),
      ...files.flat().map(fileChip),
    ];
    return [...new Map(chips.map((chip) => [chip.path, chip])).values()];
  }
}

/** Git comes first because `findFiles` does not honour `.gitignore`. */
async function filesOf(folder: WorkspaceFolder): Promise<Uri[]> {
  try {
    const { stdout } = await promisify(execFile)(
      "git",
      ["-C", folder.uri.fsPath, "ls-files", "-z", "--cached", "--others", "--exclude-standard"],
      { maxBuffer: 2 ** 26 },
    );
    const names = stdout.split("\0", LISTED).filter(Boolean);
    return names.map((name) => Uri.joinPath(folder.uri, name));
  } catch {
    const everything = new RelativePattern(folder, "**");
    return workspace.findFiles(everything, "**/{.git,.venv,node_modules,__pycache__}/**", LISTED);
  }
}
