"""ullage beside the official ACP adapter of the same agent, interleaved, on the scripted model."""

import re
import statistics
import time

from tests.bench.figures import Figure, Samples, scratch
from tests.bench.relays import ADAPTERS, Adapter, Ullage
from tests.bench.wire import cpu_ms, memory_mib, ms_since
from tests.store.seeding import REPLY
from ullage.scripted import Reply, ScriptedModel

BURST, PACED, STORED_TURNS, SETTLE_SECONDS = 20_000, 200, 200, 2


def compare(agent, runs):
    relays = {"ullage": Ullage, ADAPTERS[agent]: Adapter}
    samples = Samples(*relays)
    with ScriptedModel() as model, scratch() as sandbox:
        settings = sandbox.settings(model, agent)
        model.otherwise(Reply(REPLY))
        stored = {}
        for name, start in relays.items():  # this also warms the page cache and the new home
            with start(sandbox, settings, agent) as relay:
                stored[name] = _talk_at_length(relay, model)
        for _ in range(runs):
            for name, start in relays.items():
                with start(sandbox, settings, agent) as relay:
                    samples.add(name, _new_chat(relay, model))
                for typed in (True, False):
                    with start(sandbox, settings, agent) as relay:
                        samples.add(name, _stored_chat(relay, stored[name], typed))
                model.requests.clear()
    return samples.table(agent.capitalize())


def _talk_at_length(relay, model):
    chat = relay.create()
    for n in range(STORED_TURNS):
        relay.turn(f"Please fix bug {n}.")
        model.requests.clear()
    return chat


def _words(count):
    return [f"word{n} " for n in range(count)]


def _new_chat(relay, model):
    relay.create()
    time.sleep(SETTLE_SECONDS)
    first = relay.turn("Please fix the parser.")
    yield Figure("Prompt to first text, new chat open for 2 s, ms", 1.2), first.first_text_ms
    for n in range(3):
        time.sleep(0.5)
        later = relay.turn(f"Please fix bug {n}.")
        yield Figure("Prompt to first text, later turns, ms", 1.2), later.first_text_ms

    model.on("at a steady rate", Reply(_words(PACED), pace=0.005))
    paced = relay.turn("Talk at a steady rate.")
    (sent,) = (request.delta_times for request in model.turns if request.delta_times)
    delays = [at - sent[int(n)] for at, text in paced.texts for n in re.findall(r"\d+", text)]
    yield Figure("Model to editor at 200 deltas a second, ms"), statistics.median(delays) * 1000

    model.on("all at once", Reply(words := _words(BURST)))
    time.sleep(0.5)
    own = relay.own_processes()
    cpu = cpu_ms(own)
    burst = relay.turn("Say it all at once.")
    wall = ms_since(burst.sent)
    time.sleep(0.5)  # whatever is put off until the turn has ended counts too
    assert burst.text.split() == "".join(words).split(), "the burst did not arrive whole"
    yield Figure("20,000-delta reply: relay CPU, ms", 0.5), cpu_ms(own) - cpu
    yield Figure("20,000-delta reply: time, ms"), wall
    yield Figure("20,000-delta reply: messages", 0.02), len(burst.arrivals)
    yield Figure("20,000-delta reply: KB"), sum(each.size for each in burst.arrivals) / 1000
    yield Figure("Memory afterwards, relay and helpers, MiB", 0.6), memory_mib(own)
    yield Figure("Memory afterwards, with the agent, MiB"), memory_mib(relay.tree())


def _stored_chat(relay, chat, typed):
    asked = time.time()
    relay.open_with_meter(chat)
    yield Figure("Opening a 200-turn chat with its meter, ms", 0.25), ms_since(asked)
    yield Figure("Spawn to that chat and its meter, ms", 1.0), ms_since(relay.spawned)
    if typed:
        relay.start_typing()
    time.sleep(SETTLE_SECONDS)
    how = "after typing for 2 s" if typed else "sent without typing"
    resumed = relay.turn("Please carry on.")
    yield Figure(f"Prompt to first text in that chat, {how}, ms", 1.2), resumed.first_text_ms
