"""The meter's promises, held over random orders of events."""

from dataclasses import replace
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from ullage.domain import growth, ledger, sentinel, usage
from ullage.domain.events import (
    Billed,
    BudgetReported,
    CostTotal,
    ModelResolved,
    Occupancy,
    Policy,
    WindowReported,
)
from ullage.domain.history import MAX_POINTS
from ullage.domain.usage import Usage
from ullage.present.panel import usage_views

TIERS = [80, 90]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
tokens = st.one_of(st.just(0), st.integers(1, 120_000), st.integers(78_000, 95_000))
readings = st.builds(
    Occupancy,
    tokens,
    st.sampled_from(["measured", "measured", "estimated"]),
    st.one_of(st.none(), st.sampled_from("abcdefghijkl")),
    st.one_of(st.none(), st.integers(0, 3)),
    st.booleans(),
)
bills = st.one_of(
    st.builds(Billed, st.sampled_from("abc"), tokens, tokens, subagent=st.booleans()),
    st.builds(CostTotal, st.just("account"), st.floats(0, 9)),
)
steps = st.lists(
    st.one_of(
        readings,
        readings,
        bills,
        st.builds(WindowReported, st.sampled_from([0, 100_000, 200_000])),
        st.builds(BudgetReported, st.just(95_000)),
        st.builds(ModelResolved, st.sampled_from("mn")),
        st.builds(Policy, trigger=st.just(88_000), enforced=st.booleans()),
        st.sampled_from(["boundary", "request", "request", "prompt"]),
    ),
    max_size=40,
)


def play(events):
    """Yield each event with the state after it, and the line that the model was given."""
    state, _ = usage.step(Usage(), WindowReported(100_000), 0, True)
    for n, event in enumerate(events):
        line = None
        match event:
            case "boundary":
                state = usage.cross_boundary(state, "compaction")
            case "prompt":
                cause = growth.Cause(n, "prompt", "hi")
                state = replace(state, growth=growth.note_cause(state.growth, cause))
            case "request":
                watch, line = sentinel.take(state.sentinel, state.meter)
                state = replace(state, sentinel=watch)
            case Billed():
                state = replace(state, ledger=ledger.note_bill(state.ledger, event, None, False))
            case CostTotal():
                state = replace(state, ledger=ledger.note_total(state.ledger, event))
            case _:
                state, _ = usage.step(state, event, n, True)
        state = replace(state, sentinel=sentinel.step(state.sentinel, state.meter, TIERS))
        yield event, state, line


@seeded
@given(steps)
def test_a_number_is_one_that_was_reported_in_this_cycle_and_never_zero(events):
    reported, cycle = set(), 0
    for event, state, _ in play(events):
        if isinstance(event, Occupancy) and event.cycle in (None, cycle):
            reported.add(event.tokens)
        if state.meter.cycle != cycle:
            reported = {event.tokens} if isinstance(event, Occupancy) else set()
            cycle = state.meter.cycle
        view, _ = usage_views(state, TIERS)
        if state.meter.reading is None:
            assert (view.used, view.percent) == (None, None)
            assert view.state in ("unknown", "cleared")
            assert "%" not in view.text
        else:
            assert state.meter.reading.tokens in reported - {0}
            assert view.used > 0
            assert view.percent is None or 0 < view.percent <= 100
            assert ("~" in view.text) == (view.basis == "estimated")


@seeded
@given(steps)
def test_a_request_from_before_a_boundary_never_comes_back(events):
    seen, retired = set(), set()
    for event, state, _ in play(events):
        if event == "boundary":
            retired |= seen
        if (reading := state.meter.reading) and reading.request:
            assert reading.request not in retired
            seen.add(reading.request)


@seeded
@given(steps)
def test_counters_never_move_the_meter(events):
    def meters(some):
        return [
            (s.meter.cycle, usage_views(s, TIERS)[0]) for e, s, _ in play(some) if not billing(e)
        ]

    def billing(event):
        return isinstance(event, Billed | CostTotal)

    assert meters(events) == meters([event for event in events if not billing(event)])


@seeded
@given(steps)
def test_the_model_hears_each_tier_once_a_cycle_and_in_rising_order(events):
    heard = {}
    for _, state, line in play(events):
        if line:
            assert state.meter.reading, "a line outlived its cycle"
            heard.setdefault(state.meter.cycle, []).append(line.split("crossed ")[1][:2])
    assert all(tiers in (["80"], ["90"], ["80", "90"]) for tiers in heard.values())


@seeded
@given(steps)
def test_what_filled_it_adds_up_to_occupancy(events):
    for _, state, _ in play(events):
        sections = {section.id: section for section in usage_views(state, TIERS)[1].sections}
        if "growth" in sections and (rows := sections["growth"].rows):
            assert sum(row.tokens for row in rows) == state.meter.reading.tokens


def test_a_long_chat_keeps_a_chart_of_one_size_that_ends_at_the_newest_request():
    events = []
    for n in range(3_000):
        events += ["boundary"] * (n % 500 == 499) + [Occupancy(n % 499 + 1, request=str(n))]
    *_, (_, state, _) = play(events)
    points = state.history.points
    assert MAX_POINTS // 2 <= len(points) <= MAX_POINTS
    assert (points[-1].number, points[-1].tokens) == (3_000, 2_999 % 499 + 1)
    assert sum(point.after == "compaction" for point in points) == 6
    assert all(a.number < b.number for a, b in pairwise(points))
