/** What the view shows in place of a chat. */

import type { Problem } from "../../messages";
import type { ProviderEntry, SessionEntry } from "../../protocol";
import { relativeTime } from "../../wording";
import { Icon } from "../widgets";
import { Failure } from "./Chat";
import { act } from "./state";
import { Sentence } from "./texts";

export function Welcome(props: { providers: ProviderEntry[]; recent: SessionEntry[] }) {
  const ready = props.providers.filter((provider) => provider.available);
  const missing = props.providers.filter((provider) => !provider.available);
  return (
    <main class="welcome">
      <h1>Start a chat</h1>
      <p>Each agent runs with your own login and settings. You can switch at any time.</p>
      <Failure />
      {ready.map(({ id, title, note }) => (
        <button type="button" class="flat entry" onClick={() => act("create", id)}>
          <Icon name="add" />
          <span>
            {title}
            {note && <span class="description">{note}</span>}
          </span>
        </button>
      ))}
      {missing.length > 0 && (
        <details open={!ready.length}>
          <summary>
            <Icon name="chevron-right" />
            Not set up ({missing.length})
          </summary>
          {missing.map(({ title, problem }) => (
            <div class="entry">
              <Icon name="circle-slash" />
              <span>
                {title}
                <span class="description">
                  <Sentence text={problem ?? ""} />
                </span>
              </span>
            </div>
          ))}
        </details>
      )}
      {props.recent.length > 0 && <h1>Recent</h1>}
      {props.recent.map(({ sessionId, title, provider, updated }) => (
        <button type="button" class="flat entry" onClick={() => act("open", sessionId)}>
          <Icon name="comment-discussion" />
          <span>
            {title}
            <span class="description">
              {provider} · {relativeTime(updated)}
            </span>
          </span>
        </button>
      ))}
    </main>
  );
}

export function ProblemView({ problem }: { problem: Problem }) {
  return (
    <main class="welcome problem">
      <h1>{problem.title}</h1>
      <p>{problem.text}</p>
      {problem.shell && <pre class="plain">{problem.shell}</pre>}
      {problem.remedies.map(({ label, command }, index) => (
        <button
          type="button"
          class={index ? "secondary" : "primary"}
          onClick={() => act("run", command)}
        >
          {label}
        </button>
      ))}
    </main>
  );
}
