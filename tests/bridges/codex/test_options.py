"""Codex's limits and choices, from its catalog and its configuration."""

import pytest

from tests.bridges.recordings import CWD, RecordingHost
from ullage.bridges.codex import asks
from ullage.bridges.codex.limits import Limits, Size
from ullage.bridges.codex.options import Options
from ullage.bridges.rpc import RpcError
from ullage.domain.errors import AgentError
from ullage.domain.events import BudgetReported, Policy, WindowReported

SIZES = {"small": Size(272_000, 272_000), "large": Size(272_000, 872_000)}
LIMIT = "model_auto_compact_token_limit"


def options(config, **chosen):
    efforts = [{"reasoningEffort": level} for level in ("low", "medium")]
    model = {
        "model": "small",
        "supportedReasoningEfforts": efforts,
        "defaultReasoningEffort": "low",
    }
    return Options(config, [model], Limits(SIZES, config), chosen)


@pytest.mark.parametrize(
    ("model", "configured", "window", "budget"),
    [
        ("large", None, 272_000, 258_400),
        ("small", 100_000, 100_000, 95_000),
        ("small", 2_000_000, 272_000, 258_400),
        ("large", 2_000_000, 872_000, 828_400),
    ],
)
def test_a_configured_window_is_capped_at_the_maximum(model, configured, window, budget):
    limits = Limits(SIZES, {"model_context_window": configured})
    assert list(limits.expected(model)) == [
        WindowReported(window, "catalog"),
        BudgetReported(budget),
    ]


def test_an_unlisted_model_has_a_window_only_where_the_setting_held():
    limits = Limits(SIZES, {"model_context_window": 100_000})
    assert not list(limits.expected("local"))
    assert WindowReported(100_000, "catalog") in limits.reported("local", 95_000)
    assert list(limits.reported("local", 258_400)) == [BudgetReported(258_400)]


@pytest.mark.parametrize(
    ("config", "shown", "acted_on"),
    [
        ({}, None, 90_000),
        ({LIMIT: 0}, None, 90_000),
        ({LIMIT: 85_000}, 85_000, 85_000),
        ({LIMIT: 99_000}, 99_000, 90_000),
        ({LIMIT: 50_000, f"{LIMIT}_scope": "body_after_prefix"}, 50_000, 58_000),
    ],
)
def test_only_a_configured_threshold_is_shown(config, shown, acted_on):
    limits = Limits(SIZES, config)
    assert (limits.policy().trigger, limits.policy().enforced) == (shown, False)
    assert shown or limits.policy() == Policy()
    assert limits.compacts_at("small", 95_000, cycle_began_at=8_000) == acted_on


@pytest.mark.parametrize(
    ("config", "chosen", "approval", "sandbox"),
    [
        ({}, {}, "untrusted", "workspaceWrite"),
        ({}, {"mode": "gone"}, "untrusted", "workspaceWrite"),
        ({"sandbox_mode": "read-only"}, {}, "untrusted", None),
        ({"approval_policy": "never"}, {}, "never", None),
        ({"approval_policy": "never"}, {"mode": "read-only"}, "on-request", "readOnly"),
    ],
)
def test_it_asks_unless_the_user_chose_otherwise(config, chosen, approval, sandbox):
    params = options(config, **chosen).turn_params("small")
    assert (params["approvalPolicy"], params.get("sandboxPolicy", {}).get("type")) == (
        approval,
        sandbox,
    )


def test_a_writable_sandbox_keeps_the_roots_and_network_that_the_user_gave_it():
    own = {"writable_roots": ["/cache"], "network_access": True}
    sandbox = options({"sandbox_workspace_write": own}).turn_params("small")["sandboxPolicy"]
    assert (sandbox["writableRoots"], sandbox["networkAccess"]) == (["/cache"], True)


def test_an_effort_that_the_model_lacks_gives_way():
    config = {"model_reasoning_effort": "medium"}
    assert options(config, effort="max").turn_params("small")["effort"] == "medium"
    assert options({}, effort="max").turn_params("unlisted")["effort"] == "max"


def test_an_unknown_mode_is_refused_by_name():
    with pytest.raises(AgentError, match="no mode `wild`"):
        options({}).choose("mode", "wild")


def test_wider_permissions_are_granted_as_shown_and_for_one_turn():
    method = "item/permissions/requestApproval"
    params = {"permissions": {"fileSystem": {"write": ["/etc"]}, "network": None}}
    assert "/etc" in asks.permission(method, params, {}, CWD).detail
    granted = {"permissions": {"fileSystem": {"write": ["/etc"]}}, "scope": "turn"}
    assert asks.verdict(method, params, allowed=True) == granted
    assert asks.verdict(method, params, allowed=False)["permissions"] == {}


def test_a_command_that_runs_elsewhere_says_where():
    params = {"command": "/bin/bash -lc 'rm -r data'", "cwd": "/srv"}
    permission = asks.permission("item/commandExecution/requestApproval", params, {}, CWD)
    assert permission.command == "cd /srv && rm -r data"


def test_a_command_that_widens_its_sandbox_says_how():
    wider = {"fileSystem": {"write": ["/etc"]}, "network": None}
    params = {"command": "/bin/bash -lc make", "additionalPermissions": wider}
    permission = asks.permission("item/commandExecution/requestApproval", params, {}, CWD)
    assert permission.detail.startswith("make\n")
    assert "/etc" in permission.detail


async def test_an_unknown_request_is_refused():
    with pytest.raises(RpcError, match="item/tool/call"):
        await asks.answer(RecordingHost(), "item/tool/call", {})
