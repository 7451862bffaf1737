/** An open chat: header, thread, what waits for the user, and the prompt box. */

import { activityIcon, meterIcon } from "../../icons";
import { Icon, IconButton } from "../widgets";
import { AskCard } from "./AskCard";
import { Composer } from "./Composer";
import { act, failure, type OpenChat } from "./state";
import { Thread } from "./Thread";
import { Sentence } from "./texts";

type Props = { chat: OpenChat };

const QUEUED_LENGTH = 500;

export function Chat({ chat }: Props) {
  return (
    <>
      <Header chat={chat} />
      <Thread chat={chat} />
      <footer>
        <Activity chat={chat} />
        <Queue chat={chat} />
        <Failure />
        <Composer chat={chat} />
      </footer>
    </>
  );
}

function Header({ chat }: Props) {
  const { title } = chat.controls.value;
  const meter = chat.meter.value;
  return (
    <header class="chat-header">
      <h1 title={title}>{title}</h1>
      <button
        type="button"
        class={`flat context ${meter.severity}`}
        title={meter.tooltip}
        aria-label={`Context: ${meter.text}`}
        onClick={() => act("run", "showContext")}
      >
        {meter.percent === undefined ? (
          <Icon name={meterIcon(meter)} />
        ) : (
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6" />
            <circle
              cx="8"
              cy="8"
              r="6"
              pathLength={100}
              stroke-dasharray={`${meter.percent} 100`}
            />
          </svg>
        )}
        Context
      </button>
    </header>
  );
}

function Activity({ chat }: Props) {
  const status = chat.status.value;
  const asks = chat.asks.value;
  const [ask] = asks;
  if (ask) return <AskCard key={ask.key} ask={ask} waiting={asks.length} />;
  return (
    <div class="activity" role="status">
      <Icon name={activityIcon(status)} />
      <span>{status.text}</span>
    </div>
  );
}

function Queue({ chat }: Props) {
  const { queue, queuePaused } = chat.controls.value;
  if (!queue.length) return null;
  return (
    <section class="queue" aria-label="Queued prompts">
      <header>
        {queuePaused ? "Queue paused" : "Queued"}
        {queuePaused && (
          <button type="button" class="link" onClick={() => act("resumeQueue", chat.id)}>
            Resume
          </button>
        )}
      </header>
      <ol>
        {queue.map(({ id, text }) => (
          <li key={id} title={text.slice(0, QUEUED_LENGTH)}>
            <Icon name={queuePaused ? "debug-pause" : "clock"} />
            <span class="label">{text.slice(0, QUEUED_LENGTH)}</span>
            <IconButton
              icon="close"
              label="Remove from the queue"
              onClick={() => act("dequeue", chat.id, id)}
            />
          </li>
        ))}
      </ol>
    </section>
  );
}

export function Failure() {
  const dismiss = () => {
    failure.value = "";
  };
  return failure.value ? (
    <div class="failure line" role="alert">
      <Icon name="error" />
      <div>
        <Sentence text={failure.value} />
      </div>
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  ) : null;
}
