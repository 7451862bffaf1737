// Relays Pi's hooks to ullage over the RPC dialog channel. ullage makes every decision.
import { fileURLToPath } from "node:url";
import { SettingsManager } from "@earendil-works/pi-coding-agent";

const nameOf = (message) => `${message.role}:${message.timestamp}:${message.toolCallId ?? ""}`;

const textOf = ({ content }) =>
  typeof content === "string" ? content : content.map((block) => block.text ?? "").join("");

// Pi's edits also take a file URL, which must be judged by the file that it names.
const withPlainPath = (toolName, input) =>
  ["edit", "write"].includes(toolName) && input.path?.startsWith("file://")
    ? { ...input, path: fileURLToPath(input.path) }
    : input;

async function ask(ctx, topic, question) {
  const answer = await ctx.ui.input(`ullage:${topic}`, JSON.stringify(question), {
    signal: ctx.signal,
  });
  return answer ? JSON.parse(answer) : undefined;
}

export default function (pi) {
  const report = (_event, ctx) => {
    const { provider, id, contextWindow } = ctx.model ?? {};
    const state = {
      sessionFile: ctx.sessionManager.getSessionFile(),
      model: ctx.model && { provider, id, contextWindow },
      compaction: SettingsManager.inMemory(pi.getSettings()).getCompactionSettings(ctx.model),
    };
    ctx.ui.setStatus("ullage:state", JSON.stringify(state));
  };
  pi.on("session_start", report);
  pi.on("model_select", report);

  pi.on("tool_call", async ({ toolCallId, toolName, input }, ctx) => {
    const tool = pi.getAllTools().find(({ name }) => name === toolName);
    const readOnly = tool?.annotations?.readOnlyHint === true;
    const call = { toolCallId, toolName, input: withPlainPath(toolName, input), readOnly };
    const answer = await ask(ctx, "permission", call);
    if (!answer?.allowed) return { block: true, reason: answer?.reason };
  });

  // Runs before every model request, after any compaction, and changes that request alone.
  pi.on("context", async ({ messages }, ctx) => {
    const answer = await ask(ctx, "request", {
      last: nameOf(messages.at(-1)),
      compactedAt: messages.findLast(({ role }) => role === "compactionSummary")?.timestamp,
      notes: messages
        .filter(({ customType }) => customType === "context-sentinel")
        .map((note) => ({ name: nameOf(note), at: note.timestamp, text: textOf(note) })),
    });
    if (!answer) return;
    const linesAfter = (message) =>
      answer.add
        .filter(({ after }) => after === nameOf(message))
        .map(({ text }) => ({
          role: "custom",
          customType: "ullage",
          content: text,
          display: false,
          timestamp: message.timestamp,
        }));
    const isHidden = (message) =>
      message.customType === "context-sentinel" && answer.hide.includes(nameOf(message));
    return {
      messages: messages.flatMap((message) => [
        ...(isHidden(message) ? [] : [message]),
        ...linesAfter(message),
      ]),
    };
  });
}
