// Relays OpenCode's hooks to ullage. ullage makes every decision.
import { connect } from "node:net";

const { port, secret, restore = {} } = JSON.parse(process.env.ULLAGE_OPENCODE ?? "{}");

// A bare socket, because fetch would go through the user's proxy and give up on a slow answer.
const ask = (hook, question) =>
  new Promise((resolve, reject) => {
    const chunks = [];
    const socket = connect(port, "127.0.0.1");
    socket.write(`${secret}\n${JSON.stringify({ hook, ...question })}\n`);
    socket.on("data", (chunk) => chunks.push(chunk));
    socket.on("error", reject);
    socket.on("close", () => resolve(Buffer.concat(chunks).toString()));
  }).then(JSON.parse);

export const Ullage = async () => {
  if (!port) return {};
  // Whatever OpenCode starts from here on gets the user's environment, without our secrets.
  for (const [name, value] of Object.entries(restore)) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
  await ask("loaded", {});
  const summarising = new Set();

  return {
    "chat.message": async ({ sessionID }, { message }) => {
      await ask("message", { sessionID, agent: message.agent });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (tool !== "bash") return;
      await ask("command", { sessionID, callID, command: args.command, workdir: args.workdir });
    },
    // The last hook before a command runs, after OpenCode's own permission check.
    "shell.env": async ({ sessionID, callID }) => {
      const { refusal } = await ask("shell", { sessionID, callID });
      if (refusal) throw new Error(refusal);
    },
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const { focus } = await ask("compacting", { sessionID });
      if (focus) context.push(focus);
      summarising.add(sessionID);
    },
    // Runs before every model request, and changes that request alone.
    "experimental.chat.messages.transform": async (_input, { messages }) => {
      const last = messages.at(-1)?.info;
      if (!last) return summarising.clear();
      const { sessionID, time } = last;
      if (summarising.delete(sessionID)) return;
      const { add = [] } = await ask("request", { sessionID, last: last.id }).catch(() => ({}));
      for (const { after, text } of add.reverse()) {
        const at = messages.findIndex(({ info }) => info.id === after);
        const info = { id: `${after}-ullage`, sessionID, role: "user", time };
        const parts = [{ type: "text", text, synthetic: true }];
        if (at >= 0) messages.splice(at + 1, 0, { info, parts });
      }
    },
  };
};
