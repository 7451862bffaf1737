/** The scrolling thread: it follows the newest text, and draws more as either end comes near. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon, IconButton } from "../widgets";
import { ItemView } from "./ItemView";
import { type OpenChat, report } from "./state";
import type { Transcript } from "./transcript";

const NEAR_PX = 600;
const AT_END_PX = 8;

function watch(scroller: HTMLElement, transcript: Transcript): () => void {
  const { following } = transcript;
  let lastTop = 0;
  let timer = 0;
  const below = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
  const drawMore = () => {
    if (!scroller.clientHeight) return;
    if (below() < NEAR_PX && !transcript.reachesEnd) {
      transcript.drawLater();
    } else if (scroller.scrollTop < NEAR_PX) {
      // At the very top the browser would not hold the text still while more appears above it.
      if (scroller.scrollTop === 0 && transcript.hasEarlier) scroller.scrollTop = 1;
      transcript.drawEarlier().catch(report);
    }
  };
  const settle = () => {
    if (below() < AT_END_PX && transcript.reachesEnd) following.value = true;
    lastTop = scroller.scrollTop;
    clearTimeout(timer);
    timer = setTimeout(drawMore);
  };
  scroller.onscroll = () => {
    if (scroller.scrollTop < lastTop && below() >= AT_END_PX) following.value = false;
    settle();
  };
  // What the user unfolds should stay under the pointer.
  scroller.onclick = ({ target }) => {
    if ((target as Element).closest("summary, .more")) following.value = false;
  };
  const resizes = new ResizeObserver(() => {
    if (following.peek()) scroller.scrollTop = scroller.scrollHeight;
    settle();
  });
  resizes.observe(scroller);
  resizes.observe(scroller.firstElementChild as Element);
  return () => {
    resizes.disconnect();
    clearTimeout(timer);
  };
}

export function Thread({ chat }: { chat: OpenChat }) {
  const { transcript } = chat;
  const scroller = useRef<HTMLDivElement>(null);
  const following = transcript.following.value;
  const target = transcript.target.value;
  const items = transcript.drawn.value;

  useLayoutEffect(() => watch(scroller.current as HTMLElement, transcript), [transcript]);
  useLayoutEffect(() => {
    if (following) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [following]);
  useLayoutEffect(() => {
    const element = target && document.getElementById(`item-${target.id}`);
    element?.scrollIntoView({ block: "start" });
    element?.classList.add("revealed");
    element?.focus({ preventScroll: true });
  }, [target]);

  return (
    <div class="thread">
      <div class={following ? "scroller following" : "scroller"} ref={scroller}>
        <div role="log" aria-live="off" aria-label="Messages">
          {items.map((item) => (
            <ItemView key={item.peek().id} item={item} />
          ))}
        </div>
      </div>
      {!items.length && <EmptyThread provider={chat.controls.value.providerTitle} />}
      {!following && (
        <div class="to-end">
          <IconButton icon="arrow-down" label="Go to the end" onClick={() => transcript.toEnd()} />
        </div>
      )}
    </div>
  );
}

function EmptyThread({ provider }: { provider: string }) {
  return (
    <div class="empty">
      <Icon name="comment-discussion" />
      <h2>Ask {provider}</h2>
      <p>
        Type <kbd>@</kbd> to add a file, or <kbd>/</kbd> for commands.
      </p>
    </div>
  );
}
