/** The reasons why there may be no chat to show, each with its way out. */

import type { Problem } from "../messages";
import { PROTOCOL_VERSION } from "../protocol";

const retry = { label: "Try Again", command: "restartServer" } as const;
const settings = { label: "Open Settings", command: "openSettings" } as const;
const log = { label: "Show Log", command: "showLog" } as const;

export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(`${problem.title}. ${problem.text}`);
  }
}

export const noFolder: Problem = {
  title: "Open a folder",
  text: "An agent works in a folder, and its chats are kept with that folder.",
  remedies: [{ label: "Open Folder", command: "openFolder" }],
};

export const notInstalled = (program: string): Problem => ({
  title: "Install the ullage server",
  text:
    `"${program}" was not found. Set ullage.serverPath to where it is, ` +
    "or install it by running this in ullage's source folder:",
  shell: "pipx install .",
  remedies: [retry, settings],
});

export const wrongVersion: Problem = {
  title: "The server and the extension do not match",
  text: `This extension speaks version ${PROTOCOL_VERSION} of the protocol. Install both from the same release.`,
  remedies: [retry, settings],
};

export const failed = (text: string): Problem => ({
  title: "The ullage server is not working",
  text,
  remedies: [retry, log],
});
