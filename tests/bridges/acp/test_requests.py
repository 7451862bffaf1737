"""The replies that an agent gets to its permission requests."""

import asyncio

import pytest

from tests.bridges.recordings import CWD, RecordingHost
from ullage.bridges.acp.requests import Requests
from ullage.bridges.acp.translate.standard import Translator
from ullage.domain.asks import Decision
from ullage.domain.events import Notice

KINDS = ("allow_always", "reject_always", "allow_once", "reject_once")


class User(RecordingHost):
    """With no decision, never answers."""

    def __init__(self, decision=None):
        super().__init__()
        self.decision = decision

    async def permit(self, permission):
        return self.decision or await asyncio.Future()


async def outcome(user, kinds=KINDS, patience=None):
    requests = Requests(user, Translator("Agent", CWD), disposable=False)
    requests.patience = patience
    options = [{"optionId": f"id of {kind}", "kind": kind} for kind in kinds]
    params = {"toolCall": {"toolCallId": "t"}, "options": options}
    reply = (await requests.answer("session/request_permission", params))["outcome"]
    return reply.get("optionId") or reply["outcome"]


@pytest.mark.parametrize(("allowed", "kind"), [(True, "allow_once"), (False, "reject_once")])
async def test_an_agent_only_ever_hears_once(allowed, kind):
    assert await outcome(User(Decision(allowed))) == f"id of {kind}"
    assert await outcome(User(Decision(allowed)), KINDS[:2]) == "cancelled"


async def test_a_reason_that_cannot_be_carried_is_handed_back():
    await outcome(user := User(Decision(False, "Use the bin.")))
    assert user.only(Notice)[0].text.endswith("Use the bin.")


async def test_a_prompt_that_the_agent_has_given_up_on_is_withdrawn():
    assert await outcome(user := User(), patience=0.01) == "id of reject_once"
    assert "took that as a no" in user.only(Notice)[0].text
