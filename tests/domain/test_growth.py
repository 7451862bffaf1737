from ullage.domain import growth
from ullage.domain.events import Occupancy
from ullage.domain.growth import Cause, Growth
from ullage.domain.meter import Reading


def run(*events):
    state = Growth()
    for n, event in enumerate(events):
        if isinstance(event, str):
            kind = "prompt" if event.endswith("?") else "shell"
            state = growth.note_cause(state, Cause(n, kind, event))
        else:
            state = growth.note_reading(state, event, Reading(event.tokens, event.basis, 0))
    return state


def listed(state):
    return [(step.added, [cause.label for cause in step.causes.first]) for step in state.largest]


def request(name, tokens, **more):
    return Occupancy(tokens, request=name, **more)


def test_growth_stands_beside_all_that_came_between_two_requests_unsplit():
    state = run(
        "why?", request("a", 100), "ls", "cat", request("b", 900), "and?", request("c", 950)
    )
    assert listed(state) == [(800, ["ls", "cat"]), (50, ["and?"])]
    assert (state.baseline, state.turn_added) == (100, 50)


def test_an_agent_that_reports_after_its_tools_is_read_one_request_later():
    late = {"after_tools": True}
    state = run(
        *("why?", "ls", request("a", 100, **late)),
        *("cat", request("b", 130, **late)),
        request("c", 930, **late),
    )
    assert listed(state) == [(800, ["cat"]), (30, ["ls"])]


def test_a_refined_request_counts_once_and_an_estimate_of_it_changes_nothing():
    first = request("a", 100), request("a", 120), request("a", 500, basis="estimated")
    state = run(*first, "ls", request("b", 200), request("b", 220))
    assert (state.baseline, listed(state)) == (120, [(100, ["ls"])])


def test_nothing_is_computed_across_an_estimated_request():
    state = run(request("a", 100), "why?", request("b", 500, basis="estimated"), request("c", 900))
    assert (listed(state), state.turn_added) == ([], None)


def test_the_forecast_needs_three_turns_and_some_growth():
    assert Growth(turn_ends=(10, 20)).turns_until(100, 20) is None
    assert Growth(turn_ends=(30, 20, 30)).turns_until(100, 30) is None
    assert Growth(turn_ends=(10, 15, 30)).turns_until(100, 30) == 7


def test_naming_a_call_late_does_not_count_it_again():
    state = run(request("a", 100), *["Tool call"] * 10)
    for item in range(1, 11):
        state = growth.rename_cause(state, Cause(item, "shell", f"make {item}"))
    assert (state.tools.count, state.tools.first[0].label) == (10, "make 1")
