from dataclasses import replace

import pytest

from ullage.domain import sentinel
from ullage.domain.events import Policy
from ullage.domain.meter import Meter, Reading
from ullage.domain.sentinel import Sentinel

TIERS = [80, 90]


def at(tokens, window=200_000, **more):
    return Meter(reading=Reading(tokens, "measured", 0), windows={"session": window}, **more)


@pytest.mark.parametrize(
    ("meter", "ending"),
    [
        (at(160_000), "80%. Approximately 40k tokens remain."),
        (at(160_501), "80%. Approximately 39k tokens remain."),
        (at(195_000), "90%. Approximately 5k tokens remain."),
        (at(199_050), "90%. Approximately 950 tokens remain."),
        (at(250_000), "90%. Approximately 0 tokens remain."),
        (at(207_000, 400_000, budget=258_400), "80%. Approximately 51k tokens remain."),
    ],
)
def test_the_line_names_the_highest_tier_and_what_is_left(meter, ending):
    _, line = sentinel.take(sentinel.step(Sentinel(), meter, TIERS), meter)
    assert line == f"[Context sentinel] Context window usage crossed {ending}"


@pytest.mark.parametrize(
    ("meter", "tiers"),
    [(at(159_999), TIERS), (at(199_000), []), (replace(at(9**9), windows={}), TIERS)],
)
def test_it_is_silent_below_the_tiers_when_off_and_without_a_window(meter, tiers):
    assert sentinel.step(Sentinel(), meter, tiers).waiting is None


def test_a_line_is_withheld_past_an_enforced_trigger_and_dropped_by_the_boundary():
    meter = at(170_000, policy=Policy(trigger=167_000, enforced=True))
    waiting, line = sentinel.take(sentinel.step(Sentinel(), meter, TIERS), meter)
    assert line is None
    assert waiting.waiting.tier == 80
    assert sentinel.step(waiting, replace(meter, cycle=1, reading=None), TIERS) == Sentinel(1)


def test_a_larger_window_takes_back_a_line_that_is_no_longer_true():
    waiting = sentinel.step(Sentinel(), at(170_000), TIERS)
    assert sentinel.step(waiting, at(170_000, 1_000_000), TIERS).waiting is None
