/** The editor's side of a chat: places to open, text to preview, and files left unsaved. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { commands, type Disposable, Range, Uri, ViewColumn, window, workspace } from "vscode";
import type { Server } from "./server";

const PLACE = /^(.*?)(?:(?::|#L)(\d+)(?::(\d+))?(?:-L?(\d+))?)?$/s;
const PREVIEW_SCHEME = "ullage-preview";
const previews = new Map<string, string>();
let previewCount = 0;

/** Opens `path`, `path:line`, `path:line:column`, `path:first-last` or `path#Lline`. */
export async function openPlace(place: string): Promise<void> {
  const [, path = place, line, column = "1", lastLine] = PLACE.exec(place) ?? [];
  const index = (counted: string) => Math.max(0, Number(counted) - 1);
  const selection =
    line &&
    (lastLine
      ? new Range(index(line), 0, Number(lastLine), 0)
      : new Range(index(line), index(column), index(line), index(column)));
  const found = (workspace.workspaceFolders ?? [])
    .map((folder) => resolve(folder.uri.fsPath, path))
    .find((candidate) => existsSync(candidate));
  if (!found) {
    // Models often give a bare file name, which Quick Open can look for.
    // The space keeps a leading `>` or `task ` from turning it into a list of things to run.
    const query = line ? ` ${path}:${line}` : ` ${path}`;
    await commands.executeCommand("workbench.action.quickOpen", query);
    return;
  }
  await commands.executeCommand("vscode.open", Uri.file(found), {
    selection: selection || undefined,
    viewColumn: window.visibleTextEditors[0]?.viewColumn ?? ViewColumn.One,
  });
}

/** Shows text in a read-only editor. The extension of `name` picks the language. */
export async function preview(text: string, name: string): Promise<void> {
  const uri = Uri.from({ scheme: PREVIEW_SCHEME, path: name, query: String(++previewCount) });
  previews.set(uri.query, text);
  await window.showTextDocument(uri);
}

export function servePreviews(): Disposable[] {
  return [
    workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, {
      provideTextDocumentContent: (uri) => previews.get(uri.query) ?? "",
    }),
    workspace.onDidCloseTextDocument(({ uri }) => {
      if (uri.scheme === PREVIEW_SCHEME) previews.delete(uri.query);
    }),
  ];
}

export function reportUnsaved(server: Server): Disposable[] {
  let reported = "";
  const report = () => {
    const paths = workspace.textDocuments
      .filter((document) => document.isDirty && !document.isClosed)
      .filter((document) => document.uri.scheme === "file")
      .map((document) => document.uri.fsPath);
    if (paths.join("\0") === reported) return;
    reported = paths.join("\0");
    server.notify("ullage/unsaved", { paths });
  };
  return [
    server.onDidStart(() => {
      reported = "";
      report();
    }),
    workspace.onDidChangeTextDocument(report),
    workspace.onDidSaveTextDocument(report),
    workspace.onDidCloseTextDocument(report),
  ];
}
