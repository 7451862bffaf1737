/** The host's end of a webview: its document, its policy, and the calls that it may make. */

import { randomUUID } from "node:crypto";
import { Uri, type Webview } from "vscode";
import type { CallMessage, HostMessage, Signatures } from "../messages";
import { messageOf } from "../wording";

export type Handlers<Calls extends Signatures<Calls>> = {
  [Name in keyof Calls]: (
    ...args: Parameters<Calls[Name]>
  ) => ReturnType<Calls[Name]> | PromiseLike<ReturnType<Calls[Name]>>;
};

export class Page<Pushes, Calls extends Signatures<Calls>> {
  constructor(
    private readonly webview: Webview,
    extension: Uri,
    name: "chat" | "context",
    private readonly handlers: Handlers<Calls>,
  ) {
    const dist = Uri.joinPath(extension, "dist");
    const asset = (suffix: string) => webview.asWebviewUri(Uri.joinPath(dist, name + suffix));
    const nonce = randomUUID();
    const policy = [
      "default-src 'none'",
      `script-src 'nonce-${nonce}'`,
      `style-src ${webview.cspSource}`,
      `font-src ${webview.cspSource}`,
      "base-uri 'none'",
      "form-action 'none'",
    ];
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    webview.onDidReceiveMessage((call: CallMessage) => this.answer(call));
    webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ullage ${name}</title>
<link rel="stylesheet" href="${asset(".css")}">
</head>
<body><div id="page"></div>
<script nonce="${nonce}" src="${asset(".js")}"></script></body>
</html>`;
  }

  push<Name extends keyof Pushes & string>(name: Name, value: Pushes[Name]): void {
    this.post({ push: name, value });
  }

  private async answer({ id, name, args }: CallMessage): Promise<void> {
    try {
      const handler = this.handlers[name as keyof Calls] as (...args: unknown[]) => unknown;
      this.post({ id, value: await handler(...args) });
    } catch (error) {
      this.post({ id, error: messageOf(error) });
    }
  }

  private post(message: HostMessage): void {
    void this.webview.postMessage(message);
  }
}
