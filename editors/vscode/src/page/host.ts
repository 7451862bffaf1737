/** The page's end of the channel to the extension host. */

import type { CallMessage, HostMessage, Signatures } from "../messages";

declare function acquireVsCodeApi(): { postMessage(message: CallMessage): void };

export class Host<Pushes, Calls extends Signatures<Calls>> {
  private readonly api = acquireVsCodeApi();
  private readonly calls = new Map<number, (reply: { value?: unknown; error?: string }) => void>();
  private lastId = 0;

  call<Name extends keyof Calls & string>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<ReturnType<Calls[Name]>> {
    const id = ++this.lastId;
    this.api.postMessage({ id, name, args });
    return new Promise((resolve, reject) => {
      this.calls.set(id, ({ value, error }) =>
        error === undefined ? resolve(value as ReturnType<Calls[Name]>) : reject(new Error(error)),
      );
    });
  }

  listen(listeners: { [Name in keyof Pushes]: (value: Pushes[Name]) => void }): void {
    window.addEventListener("message", ({ data }: MessageEvent<HostMessage>) => {
      if ("push" in data) {
        listeners[data.push as keyof Pushes](data.value as Pushes[keyof Pushes]);
      } else {
        this.calls.get(data.id)?.(data);
        this.calls.delete(data.id);
      }
    });
  }
}
