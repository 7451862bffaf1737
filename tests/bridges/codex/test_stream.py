"""Recordings of Codex 0.177.4 in, events out."""

import pytest

from tests.bridges.recordings import CWD, RecordingHost, recording
from ullage.bridges.codex import asks, endings
from ullage.bridges.codex.courier import Courier
from ullage.bridges.codex.gauge import Gauge
from ullage.bridges.codex.items import bare_command
from ullage.bridges.codex.limits import Limits, Size
from ullage.bridges.codex.stream import Stream
from ullage.domain.events import (
    Billed,
    Boundary,
    CompactionFailed,
    CompactionStarted,
    Counters,
    Occupancy,
    Quota,
    QuotaWindow,
    TextDelta,
    ToolUpdate,
    TurnEnded,
    TurnStarted,
)


class Thread(RecordingHost):
    """The chat's own thread, fed as the bridge feeds it."""

    def __init__(self, window=272_000):
        super().__init__()
        gauge = Gauge(Limits({"gpt-5.5": Size(window, window)}, {}))
        self.stream, self.courier = Stream(self.emit, gauge, CWD), Courier(self, gauge)
        self.stream.emit_all(gauge.use_model("gpt-5.5"))
        self.stream.thread = recording("codex/tool-run")[0]["params"]["threadId"]
        self.permissions, self.injected_on = [], []

    def play(self, name, keep=lambda method: True):
        self.events.clear()
        for message in recording(f"codex/{name}"):
            method, params = message["method"], message["params"]
            if "id" in message:
                self.permissions.append(asks.permission(method, params, self.stream.edits, CWD))
            elif keep(method):
                self.stream.take(method, params)
                if self.courier.follow(method, params, False) and self.courier.line_for_run():
                    self.injected_on.append(method)
        return self


def test_each_request_is_read_billed_and_counted_once():
    thread = Thread().play("tool-run")
    readings = thread.only(Occupancy)
    assert [each.tokens for each in readings] == [30_400, 31_100, 32_050]
    assert all(each.after_tools for each in readings)
    assert thread.only(Billed)[0] == Billed(readings[0].request, 30_000, 400, 15_000)
    counts = (("Input", 30_000), ("Output", 400), ("Cached input", 15_000), ("Reasoning", 3))
    assert thread.only(Counters)[0] == Counters("Latest request", counts)
    assert thread.only(Quota)[-1].windows == (
        QuotaWindow("5 hours", 43, 1_900_000_000),
        QuotaWindow("7 days", 7, 1_900_400_000),
    )


@pytest.mark.parametrize("streamed", [True, False], ids=["streamed", "in one piece"])
def test_a_reply_is_shown_once(streamed):
    thread = Thread().play("tool-run", lambda method: streamed or "agentMessage" not in method)
    said = [each.text for each in thread.only(TextDelta) if each.kind == "assistant"]
    assert "".join(said) == "Running.Done."


def test_a_command_shows_as_written_with_its_output_so_far():
    thread = Thread().play("tool-run")
    began, *live, ended, _, _ = thread.only(ToolUpdate)
    assert began.title == thread.permissions[0].command
    assert began.title == 'sleep .3; echo "it\'s"; sleep .1; echo oops; exit 3'
    assert live[-1].output == "it's\noops\n"
    assert (ended.state, ended.output) == ("failed", "it's\noops\nExit code 3")


@pytest.mark.parametrize("command", ["./bash -lc ls", "/bin/bash -lc ls -x", "/bin/sh -c 'ls"])
def test_only_a_system_shell_is_hidden_from_a_command(command):
    assert bare_command(command) == command


def test_a_patch_is_approved_on_its_whole_diff():
    patch = Thread().play("tool-run").permissions[1]
    names = ("new.txt", "notes.txt", "moved.txt", "old.txt")
    assert patch.paths == tuple(f"/project/{name}" for name in names)
    assert patch.diff == (
        "--- new.txt\n+++ new.txt\n@@ -0,0 +1 @@\n+fresh\n"
        "--- notes.txt\n+++ moved.txt\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"
        "--- old.txt\n+++ old.txt\n@@ -1 +0,0 @@\n-gone"
    )


def test_another_thread_is_only_billed():
    thread = Thread()
    thread.stream.thread = "parent"
    thread.play("tool-run")
    assert {type(event) for event in thread.events} == {Billed, Quota}
    assert [each.subagent for each in thread.only(Billed)] == [True] * 3
    assert thread.permissions[1].diff


@pytest.mark.parametrize("asked_for", [True, False])
def test_only_a_turn_that_nobody_asked_for_is_announced(asked_for):
    thread = Thread()
    thread.stream.expects_turn = asked_for
    assert bool(thread.play("tool-run").only(TurnStarted)) != asked_for


def test_a_compaction_bills_its_request_and_reads_its_estimate_after_the_boundary():
    thread = Thread().play("tool-run").play("compaction")
    assert thread.only(CompactionStarted, Boundary, Occupancy) == [
        CompactionStarted(),
        Boundary(),
        Occupancy(6_645, "estimated"),
    ]
    assert [(each.input, each.output) for each in thread.only(Billed)] == [(33_000, 500)]


def test_a_failed_compaction_gives_the_reason_and_nothing_else():
    thread = Thread().play("tool-run").play("failed-compaction")
    reason = "The API refused the request: scripted failure"
    assert thread.only(CompactionFailed, Boundary, Occupancy, Billed, TurnEnded) == [
        CompactionFailed(reason),
        TurnEnded("failed", reason),
    ]


def test_the_figures_of_a_refused_prompt_are_no_reading():
    thread = Thread().play("tool-run").play("compaction").play("overflow")
    assert not thread.only(Occupancy, Billed)
    assert thread.only(TurnEnded)[0].cause == "overflow"


def test_usage_from_outside_a_turn_is_restored_and_never_billed():
    def usage_alone(method):
        return method == "thread/tokenUsage/updated"

    thread = Thread().play("tool-run", usage_alone)
    assert thread.only(Occupancy, Billed)[-1] == Occupancy(32_050)
    assert not thread.only(Billed)
    assert Thread().play("overflow", usage_alone).only(Occupancy) == [Occupancy(6_645, "estimated")]


@pytest.mark.parametrize(
    ("info", "cause"),
    [
        ("usageLimitExceeded", "quota"),
        ({"responseTooManyFailedAttempts": {"httpStatusCode": 429}}, "quota"),
        ({"httpConnectionFailed": {"httpStatusCode": 401}}, "login"),
        ("serverOverloaded", None),
        (None, None),
    ],
)
def test_a_failure_names_its_cause(info, cause):
    turn = {"status": "failed", "error": {"message": "No.", "codexErrorInfo": info}}
    ending = endings.ending(turn)
    assert (ending.cause, "codex login" in ending.error) == (cause, cause == "login")


@pytest.mark.parametrize(("window", "injections"), [(272_000, 1), (33_000, 0)])
def test_a_line_is_injected_during_a_tool_unless_a_compaction_is_coming(window, injections):
    thread = Thread(window)
    thread.line = "a line"
    thread.play("tool-run", lambda method: "tokenUsage" not in method)
    assert len(thread.injected_on) == injections
    assert set(thread.injected_on) <= {"item/started", "rawResponse/completed"}


def test_no_line_is_injected_for_a_tool_that_has_already_finished():
    thread = Thread()
    thread.line = "a line"
    params = {"item": {"type": "commandExecution", "id": "quick"}}
    assert thread.courier.follow("item/started", params, stopping=False)
    thread.courier.follow("item/completed", params, stopping=False)
    assert thread.courier.line_for_run() is None
