/** The language server's life, and its methods with their generated types. */

import { homedir } from "node:os";
import { type CancellationToken, EventEmitter, window, workspace } from "vscode";
import {
  CloseAction,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import which from "which";
import type { Problem } from "../messages";
import {
  type AskParams,
  type AskResult,
  type ClientNotifications,
  type ClientRequests,
  PROTOCOL_VERSION,
  type ServerNotifications,
} from "../protocol";
import { messageOf } from "../wording";
import { failed, noFolder, notInstalled, ProblemError, wrongVersion } from "./problems";
import { serverPath, serverSettings } from "./settings";

const CRASH_LIMIT = 4;
const CRASH_PERIOD_MS = 180_000;
/** Long enough for the server to end its agents in good order. */
const STOP_TIMEOUT_MS = 8_000;

class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    // The status item already shows every waiting state, so `$/progress` would show it twice.
    delete params.capabilities.window?.workDoneProgress;
  }

  /** Failures go to the log and the chat view, which has the remedies, and not to toasts too. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  readonly log = window.createOutputChannel("ullage", { log: true });
  private readonly started = new EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private readonly lost = new EventEmitter<void>();
  /** The process has gone, with its subscriptions and asks. The next request starts another. */
  readonly onDidLose = this.lost.event;
  private readonly pushed = new EventEmitter<{ method: string; params: unknown }>();
  private readonly methods = new Set<string>();
  private ask?: (params: AskParams, token: CancellationToken) => Promise<AskResult>;
  private client?: Promise<Client>;
  private crashes: number[] = [];

  async request<Method extends keyof ClientRequests>(
    method: Method,
    params: ClientRequests[Method]["params"],
  ): Promise<ClientRequests[Method]["result"]> {
    this.client ??= this.start();
    return (await this.client).sendRequest(method, params);
  }

  /** Starts no server: without one, there is nobody who needs to know. */
  notify<Method extends keyof ClientNotifications>(
    method: Method,
    params: ClientNotifications[Method]["params"],
  ): void {
    this.tell(method, params);
  }

  sendSettings(): void {
    this.tell("workspace/didChangeConfiguration", { settings: { ullage: serverSettings() } });
  }

  on<Method extends keyof ServerNotifications>(
    method: Method,
    listener: (params: ServerNotifications[Method]["params"]) => void,
  ): void {
    this.methods.add(method);
    this.pushed.event((push) => {
      if (push.method === method) listener(push.params as ServerNotifications[Method]["params"]);
    });
  }

  onAsk(handler: typeof this.ask): void {
    this.ask = handler;
  }

  async restart(): Promise<void> {
    await this.stop();
    this.crashes = [];
    this.lost.fire();
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // One that never started or will not stop has been logged, and its process ended.
    await client?.then((running) => running.dispose(STOP_TIMEOUT_MS)).catch(() => {});
  }

  private tell(method: string, params: object): void {
    this.client?.then((client) => client.sendNotification(method, params)).catch(() => {});
  }

  private async start(): Promise<Client> {
    const refuse = (problem: Problem): never => {
      throw new ProblemError(problem);
    };
    if (!workspace.workspaceFolders?.length) refuse(noFolder);
    if (this.crashes.length >= CRASH_LIMIT) refuse(failed("It keeps stopping. The log says why."));
    const program = serverPath();
    const command = (await which(program, { nothrow: true })) ?? refuse(notInstalled(program));

    let running = false;
    const client = this.connect(command, () => running && this.crashed());
    await client
      .start()
      .catch((error) => refuse(failed(`${command} did not start: ${messageOf(error)}`)));
    if (client.initializeResult?.capabilities.experimental?.ullage?.version !== PROTOCOL_VERSION) {
      await client.dispose();
      refuse(wrongVersion);
    }
    running = true;
    this.started.fire();
    return client;
  }

  private connect(command: string, onClose: () => void): Client {
    const client = new Client(
      "ullage",
      "ullage",
      // Not in the workspace, where a file could stand in for a program or a Python module.
      { command, args: ["serve"], options: { cwd: homedir() } },
      {
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: { trusted: workspace.isTrusted, settings: serverSettings() },
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            setImmediate(onClose);
            return { action: CloseAction.DoNotRestart, message: "The server has stopped." };
          },
        },
      },
    );
    for (const method of this.methods) {
      client.onNotification(method, (params) => this.pushed.fire({ method, params }));
    }
    client.onRequest(
      "ullage/ask",
      (params: AskParams, token: CancellationToken) => this.ask?.(params, token) ?? {},
    );
    return client;
  }

  private crashed(): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_PERIOD_MS), now];
    this.client = undefined;
    this.lost.fire();
  }
}
