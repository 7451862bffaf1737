import { Icon, mount } from "../widgets";
import { Chat } from "./Chat";
import { focusPrompt } from "./Composer";
import { act, announcement, failure, host, OpenChat, report, screen, shownChat } from "./state";
import { ProblemView, Welcome } from "./Welcome";

const SPOKEN_LENGTH = 1000;

function Screen() {
  const shown = screen.value;
  if (shown instanceof OpenChat) return <Chat key={shown.id} chat={shown} />;
  if (shown.kind === "problem") return <ProblemView problem={shown.problem} />;
  if (shown.kind === "welcome") return <Welcome {...shown} />;
  return (
    <div class="empty" role="status" aria-label="Loading">
      <Icon name="loading~spin" />
    </div>
  );
}

const inChat =
  <Value,>(update: (chat: OpenChat, value: Value) => void) =>
  (value: Value) => {
    const chat = shownChat();
    if (chat) update(chat, value);
  };

const into = <Part extends "meter" | "status" | "controls" | "chips">(part: Part) =>
  inChat<OpenChat[Part]["value"]>((chat, value) => {
    chat[part].value = value;
  });

const focusSoon = () => setTimeout(focusPrompt);

host.listen({
  screen: (next) => {
    const old = shownChat();
    failure.value = "";
    if (next.kind !== "chat") {
      screen.value = next;
      return;
    }
    // When the same chat is loaded again, the latest keystrokes may not have reached the host.
    const same = old?.id === next.snapshot.sessionId;
    screen.value = new OpenChat(next.snapshot, same ? old.draft.peek() : next.draft);
    if (!same && document.hasFocus()) focusSoon();
  },
  thread: inChat((chat, change) => chat.transcript.apply(change)),
  meter: into("meter"),
  status: into("status"),
  controls: into("controls"),
  chips: into("chips"),
  asks: inChat((chat, asks) => {
    const [old] = chat.asks.peek();
    const [ask] = asks;
    chat.asks.value = asks;
    if (ask?.key === old?.key) return;
    const detail = ask?.detail?.slice(0, SPOKEN_LENGTH) ?? "";
    announcement.value = ask ? `Waiting for you: ${ask.title}. ${detail}` : "";
    if (document.activeElement?.closest(".ask")) focusPrompt();
  }),
  reveal: inChat((chat, itemId) => chat.transcript.reveal(itemId).catch(report)),
  turnEnded: inChat((chat, { outcome, error }) => {
    const last = chat.transcript.latest();
    const reply = outcome === "completed" && last?.kind === "assistant" ? last.text : "";
    const text = error ?? `Turn ${outcome}. ${reply.slice(0, SPOKEN_LENGTH)}`;
    // A live region speaks only when it changes, and two turns may end alike.
    announcement.value = text === announcement.peek() ? `${text}\u00a0` : text;
  }),
  focus: focusSoon,
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && !event.repeat)
    act("escape", document.activeElement?.id === "prompt");
});

mount(
  <>
    <Screen />
    <div class="unseen" aria-live="polite">
      {announcement}
    </div>
  </>,
);
act("ready");
