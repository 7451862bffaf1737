import { homedir } from "node:os";
import { workspace } from "vscode";

const inspect = <T>(key: string) => workspace.getConfiguration("ullage").inspect<T>(key);

/** What names a command or an endpoint is read from the user's level alone. */
const fromUser = <T>(key: string) => inspect<T>(key)?.globalValue;

const fromUserOrWorkspace = (key: string) => inspect(key)?.workspaceValue ?? fromUser(key);

export function serverPath(): string {
  return (fromUser<string>("serverPath") || "ullage").replace(/^~(?=[/\\])/, homedir);
}

/** Only what the user has set: a default sent from here would override `config.toml`. */
export function serverSettings(): object {
  return {
    providers: fromUser("providers"),
    timeouts: fromUser("timeouts"),
    sentinel: { thresholds: fromUserOrWorkspace("sentinel.thresholds") },
    handoff: { review: fromUserOrWorkspace("handoff.review") },
  };
}
