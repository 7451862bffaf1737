import pytest

from ullage.domain import meter
from ullage.domain.events import (
    Breakdown,
    BudgetReported,
    Figure,
    ModelResolved,
    Occupancy,
    Policy,
    WindowReported,
)
from ullage.domain.meter import Limits, Meter

WINDOW = WindowReported(100_000)


def run(*events, start=None, may_infer=True):
    state, effects = start or Meter(), []
    for event in events:
        state, effect = meter.step(state, event, 0, may_infer)
        effects.append(effect)
    return state, effects


@pytest.mark.parametrize(
    ("events", "limits"),
    [
        ([], None),
        ([WindowReported(0)], None),
        ([WindowReported(9, "static"), WindowReported(8, "catalog")], Limits(8, "catalog")),
        ([WindowReported(7), WindowReported(8, "catalog")], Limits(7, "session")),
        ([WindowReported(7), WindowReported(5)], Limits(5, "session")),
        ([WindowReported(400, "catalog"), BudgetReported(258)], Limits(400, "catalog", 258)),
        ([WindowReported(200, "static"), BudgetReported(258)], Limits(258, "session")),
        ([BudgetReported(258)], Limits(258, "session")),
        ([ModelResolved("a"), WindowReported(7), BudgetReported(6), ModelResolved("b")], None),
        ([ModelResolved("a"), WindowReported(7), ModelResolved("a")], Limits(7, "session")),
    ],
)
def test_limits_come_from_the_best_source(events, limits):
    assert run(*events)[0].limits == limits


def test_the_users_setting_beats_every_report():
    reported, _ = run(WINDOW, BudgetReported(95_000))
    assert meter.with_window(reported, "setting", 50_000).limits == Limits(50_000, "setting")


@pytest.mark.parametrize(
    ("before", "after", "inferred"),
    [
        (Occupancy(80_000), Occupancy(47_999), True),
        (Occupancy(80_000), Occupancy(48_000), False),
        (Occupancy(79_999), Occupancy(1_000), False),
        (Occupancy(90_000, "estimated"), Occupancy(1_000), False),
        (Occupancy(90_000), Occupancy(1_000, "estimated"), False),
        (Occupancy(90_000), Occupancy(1_000, new_output=10), False),
    ],
)
def test_only_a_steep_measured_fall_from_nearly_full_is_a_compaction(before, after, inferred):
    state, effects = run(WINDOW, before, after)
    assert (effects[-1] == "inferred") == inferred
    assert state.cycle == inferred
    assert state.reading is not None


def test_nothing_is_inferred_across_a_model_switch_or_for_an_agent_that_always_signals():
    full, low = Occupancy(90_000), Occupancy(1_000)
    switched, _ = run(ModelResolved("a"), WINDOW, full, ModelResolved("b"), WINDOW, low)
    signalling, _ = run(WINDOW, full, low, may_infer=False)
    assert (switched.cycle, switched.reading.tokens) == (0, 1_000)
    assert (signalling.cycle, signalling.reading.tokens) == (0, 1_000)


def test_a_lower_bound_adds_its_output_once_and_never_pulls_the_meter_down():
    bound = Occupancy(300, request="b", new_output=40)
    state, _ = run(Occupancy(3_000, request="a"), bound, bound)
    assert (state.reading.tokens, state.reading.basis) == (3_040, "estimated")


def test_an_earlier_request_never_replaces_a_later_one():
    first = Occupancy(10, request="a")
    state, _ = run(first, Occupancy(20, request="b"), first, Occupancy(99, "estimated", "a"))
    assert state.reading.tokens == 20


def test_a_boundary_clears_the_reading_and_categories_and_keeps_window_and_policy():
    breakdown = Breakdown((Figure("Messages", 5),), cycle=0)
    full, _ = run(WINDOW, Policy(True), Occupancy(9, request="a"), breakdown)
    late = Occupancy(9, request="a"), Occupancy(8, cycle=0), breakdown
    state, _ = run(*late, start=meter.cross_boundary(full))
    assert (state.reading, state.breakdown) == (None, None)
    assert (state.limits.window, state.policy.enabled) == (100_000, True)
