"""What ullage lays over the user's own set-up."""

import json
from types import SimpleNamespace

import httpx
import pytest

from ullage.bridges.opencode.environment import PLUGIN, SUMMARISER, server_environment
from ullage.bridges.opencode.permissions import copy_rules, may_be_allowed
from ullage.bridges.opencode.server import RefusedError
from ullage.bridges.opencode.session import find_session
from ullage.domain.errors import AgentError, ResumeError


def rules(*lines):
    return [
        dict(zip(("permission", "pattern", "action"), x.split(":"), strict=True)) for x in lines
    ]


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (["*:*:allow", "edit:*:deny"], ["bash:*:ask"]),
        (["*:*:allow", "bash:*:deny"], ["bash:*:deny"]),
        (["*:*:deny", "bash:*:allow"], ["bash:*:ask"]),
        (["*:*:allow", "bash:rm *:deny"], ["bash:*:ask", "bash:rm *:deny"]),
        (["*:*:allow", "ba*:ls *:allow"], ["bash:*:ask", "bash:ls *:allow"]),
        (["bash:rm *:deny", "bash:*:allow"], ["bash:*:ask"]),
    ],
)
def test_only_a_blanket_allow_becomes_ask(theirs, ours):
    assert copy_rules(rules(*theirs), "bash", asking=True) == rules(*ours)


@pytest.mark.parametrize(("command", "allowed"), [("cd src && ls", True), ("> notes.txt", False)])
def test_a_command_that_no_rule_explains_still_asks(command, allowed):
    assert (
        may_be_allowed(rules("bash:*:ask", "bash:ls *:allow", "edit:*:allow"), command) is allowed
    )


def test_the_users_inline_configuration_is_kept():
    theirs = {"model": "a/b", "plugin": ["mine"], "agent": {"own": {"prompt": "{env:P}"}}}

    env = server_environment({"OPENCODE_CONFIG_CONTENT": json.dumps(theirs)}, "pw", 1, "secret")

    config = json.loads(env["OPENCODE_CONFIG_CONTENT"])
    assert config["agent"].pop(SUMMARISER)["permission"] == {"*": "deny"}
    assert config == {**theirs, "plugin": ["mine", PLUGIN.as_uri()]}


@pytest.mark.parametrize("theirs", ["{ // a comment\n}", "[]", '{"agent": 1}'])
def test_inline_configuration_that_cannot_be_extended_is_refused(theirs):
    with pytest.raises(AgentError, match="OPENCODE_CONFIG_CONTENT"):
        server_environment({"OPENCODE_CONFIG_CONTENT": theirs}, "pw", 1, "secret")


def test_a_configuration_error_never_quotes_the_file():
    body = {"name": "ConfigJsonError", "data": {"path": "a.json", "message": '{"apiKey": "sk-1"'}}

    message = str(RefusedError(httpx.Response(400, json=body)))

    assert "a.json" in message
    assert "sk-1" not in message


@pytest.mark.parametrize(
    ("name", "status", "folder", "messages", "error"),
    [
        ("nonsense", 500, ".", [], ResumeError),
        ("ses_1", 500, ".", [], RefusedError),
        ("ses_1", 200, "elsewhere", [{}], ResumeError),
        ("ses_1", 200, ".", [], ResumeError),
    ],
)
async def test_a_session_is_resumed_only_whole_and_here(
    tmp_path, name, status, folder, messages, error
):
    async def call(method, path):
        if status != 200:
            raise RefusedError(httpx.Response(status))
        return messages if "/message" in path else {"directory": str(tmp_path / folder)}

    with pytest.raises(error):
        await find_session(SimpleNamespace(call=call), name, tmp_path)
