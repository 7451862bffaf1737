"""What must not grow with a chat's length or with the number of chats. No peer takes part."""

import json
import time
from dataclasses import replace

from tests.bench.figures import Figure, Samples, scratch
from tests.bench.relays import Ullage
from tests.bench.wire import cpu_ms, memory_mib, ms_since
from tests.store.seeding import REPLY, seed_chat
from ullage.domain import events, growth, ledger, usage
from ullage.present.panel import usage_views
from ullage.protocol.pushes import UsageParams
from ullage.scripted import Reply, ScriptedModel

CHATS_AT_ONCE, DELTAS_EACH = 20, 500
TURNS, TURNS_A_CYCLE = 2_000, 100
REQUESTS, PUSHES, MCP_TOOLS = 10_000, 200, 300
IDLE_SECONDS = 10


def large_against_small(runs):
    sizes = {"10,000 turns, 1,000 chats": (10_000, 1_000), "10 turns, 10 chats": (10, 10)}
    samples = Samples(*sizes)
    with ScriptedModel() as model, scratch() as large, scratch() as small:
        stores = []
        for sandbox, (turns, chats) in zip((large, small), sizes.values(), strict=True):
            others = [seed_chat(sandbox, "codex", 10) for _ in range(chats - 1)]
            stores.append((sandbox, others[0], seed_chat(sandbox, "codex", turns)))
        for _ in range(runs):
            for name, (sandbox, other, chat) in zip(sizes, stores, strict=True):
                with Ullage(sandbox, sandbox.settings(model, "codex"), "codex") as server:
                    samples.add(name, _store_times(server, other, chat))
                model.requests.clear()
    return samples.table("A large store")


def _store_times(server, other, chat):
    def timed(action, *arguments):
        began = time.time()
        action(*arguments)
        return ms_since(began)

    # A server's first use of each method also pays for imports, which would hide any growth.
    server.open(other)
    server.call("ullage/sessions")
    yield Figure("Listing chats, ms", 1.5), timed(server.call, "ullage/sessions")
    yield Figure("Opening the chat, ms", 1.5), timed(server.open, chat)
    server.turn("Please wake up.")
    for n in range(3):
        cpu = cpu_ms([server.process])
        yield (
            Figure("Sending a prompt, until it is stored, ms", 1.5),
            timed(server.submit, f"Go {n}."),
        )
        server.await_ending()
        yield Figure("Server CPU for that turn, ms", 1.5), cpu_ms([server.process]) - cpu


def endurance():
    samples = Samples("ullage")
    for measure in (_many_chats, _long_chat, _idle):
        with ScriptedModel() as model, scratch() as sandbox:
            settings = sandbox.settings(model, "openai", "claude")
            with Ullage(sandbox, settings, "openai") as server:
                samples.add("ullage", measure(server, model))
    samples.add("ullage", _usage_push())
    return samples.table("On its own")


def _many_chats(server, model):
    scripted = {}
    for n in range(CHATS_AT_ONCE):
        words = [f"chat{n}-{word} " for word in range(DELTAS_EACH)]
        model.on(f"You are number {n}.", Reply(words, pace=0.005))
        scripted[server.create()] = "".join(words)
    for n, chat in enumerate(scripted):
        server.call("ullage/prompt", sessionId=chat, text=f"You are number {n}.")
    while sum(each.message.get("method") == "ullage/turnEnded" for each in server.arrivals) < len(
        scripted
    ):
        server.await_ending()
    streamed = dict.fromkeys(scripted, "")
    for each in server.arrivals:
        if text := server.text_in(each.message):
            streamed[each.message["params"]["sessionId"]] += text
    wrong = sum(streamed[chat] != text for chat, text in scripted.items())
    yield (
        Figure(f"Of {CHATS_AT_ONCE} chats streaming at once, those with text lost or crossed", 0),
        wrong,
    )


def _long_chat(server, model):
    model.otherwise(Reply([REPLY]))
    server.create()
    memory = []
    for n in range(1, TURNS + 1):
        server.turn(f"Please fix bug {n}.")
        if n % TURNS_A_CYCLE == 0:
            server.turn("/compact")
            model.requests.clear()
            memory.append(memory_mib(server.own_processes()))
    yield Figure(f"Memory after {TURNS_A_CYCLE} turns, MiB"), memory[0]
    yield Figure(f"Memory after {TURNS:,} turns, MiB"), memory[-1]


def _idle(server, model):
    server.provider = "claude"
    server.create()
    server.turn("Please say something.")
    time.sleep(2)
    cpu = cpu_ms(own := server.own_processes())
    time.sleep(IDLE_SECONDS)
    yield Figure(f"CPU in {IDLE_SECONDS} idle seconds with a chat open, ms"), cpu_ms(own) - cpu


def _usage_push():
    """The server's own reducers and views, in this process, on the largest panel that we know."""
    tools = tuple(events.Figure(f"mcp__server__tool_{n}", 500 + n) for n in range(MCP_TOOLS))
    breakdown = events.Breakdown((events.Figure("MCP tools", 190_000, "mcp", details=tools),))
    state, _ = usage.step(usage.Usage(), events.WindowReported(1_000_000), 0, False)
    for n in range(REQUESTS):
        if n % 500 == 0:
            state = usage.cross_boundary(state, "compaction")
        cause = growth.Cause(n, "shell", f"pytest tests/unit/test_module_{n}.py --tb=short -q")
        tokens = 200_000 + n % 500 * 1_000 + n % 7 * 100
        bill = events.Billed(str(n), tokens, 300, cache_read=tokens // 2, cost=0.1)
        state = replace(
            state,
            growth=growth.note_cause(state.growth, cause),
            ledger=ledger.note_bill(state.ledger, bill, None, False),
        )
        state, _ = usage.step(state, events.Occupancy(tokens, request=str(n)), n, False)
    state, _ = usage.step(state, breakdown, REQUESTS, False)
    for _ in range(PUSHES):
        began = time.thread_time()
        meter, panel = usage_views(state, (80, 90))
        sent = json.dumps(UsageParams(session_id="chat", meter=meter, panel=panel).to_wire())
        spent = (time.thread_time() - began) * 1000
        yield Figure(f"A usage push after {REQUESTS:,} requests: CPU, ms", 5), spent
    yield Figure(f"A usage push after {REQUESTS:,} requests: KB", 32), len(sent) / 1000
