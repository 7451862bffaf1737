/** Turns what is in the editor into attachments. Each throws when there is nothing to attach. */

import { basename } from "node:path";
import { DiagnosticSeverity, languages, type TextEditor, Uri, window, workspace } from "vscode";
import type { Chip } from "../messages";
import type { Skill } from "../protocol";
import type { Attached } from "./drafts";

function activeEditor(): TextEditor {
  // While the context panel has the focus no text editor is active, though one is in sight.
  const editor = window.activeTextEditor ?? window.visibleTextEditors[0];
  if (!editor) throw new Error("Open a file first.");
  return editor;
}

export function fileChip(uri: Uri): Chip {
  const path = uri.fsPath;
  return { kind: "file", label: basename(path), path, place: workspace.asRelativePath(uri) };
}

export function skillChip({ name, path }: Skill): Chip {
  return { kind: "skill", label: name, path, place: path };
}

export async function file(target?: unknown): Promise<Attached> {
  const uri = target instanceof Uri ? target : activeEditor().document.uri;
  if (uri.scheme === "file") return fileChip(uri);
  return { ...fileChip(uri), content: { text: (await workspace.openTextDocument(uri)).getText() } };
}

export function selection(): Attached {
  const { document, selection: selected } = activeEditor();
  const range = selected.isEmpty ? document.lineAt(selected.active).range : selected;
  const startLine = range.start.line + 1;
  // A selection of whole lines ends at the start of the next one.
  const endLine = Math.max(startLine, range.end.line + (range.end.character ? 1 : 0));
  const lines = startLine === endLine ? `:${startLine}` : `:${startLine}-${endLine}`;
  const { label, path, place } = fileChip(document.uri);
  return {
    kind: "selection",
    label: label + lines,
    path,
    place: place + lines,
    content: { text: document.getText(range), startLine, endLine },
  };
}

export function problems(): Attached {
  const { uri } = activeEditor().document;
  const chip = fileChip(uri);
  const diagnostics = languages.getDiagnostics(uri).map((diagnostic) => ({
    line: diagnostic.range.start.line + 1,
    severity: DiagnosticSeverity[diagnostic.severity].toLowerCase(),
    message: diagnostic.message,
    source: diagnostic.source,
  }));
  if (!diagnostics.length) throw new Error(`${chip.label} has no problems.`);
  const label = `${chip.label} (${diagnostics.length})`;
  return { ...chip, kind: "diagnostics", label, content: { diagnostics } };
}
