"""The command line and environment of a Claude Code process."""

from importlib.metadata import version

from ullage.bridges.interface import SUMMARISER_PROMPT, Launch

_STREAMING = (
    "--output-format=stream-json",
    "--input-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--permission-prompt-tool=stdio",
)
_DISPOSABLE = (
    f"--system-prompt={SUMMARISER_PROMPT}",
    "--tools=",
    "--strict-mcp-config",
    # Any layer of settings may hold the login or the endpoint, so all load, without their hooks.
    '--settings={"disableAllHooks":true}',
    "--max-turns=1",
    "--thinking=disabled",
    "--no-session-persistence",
)


def command_line(launch: Launch) -> list[str]:
    """With no system prompt and no setting sources given, Claude runs as the user set it up."""
    options = {"model": launch.chosen.get("model")}
    if not launch.disposable:
        # Recent models otherwise send their thinking with no text.
        options["thinking-display"] = "summarized"
        options["resume"] = launch.resume_id
        options["permission-mode"] = launch.chosen.get("mode")
        options["effort"] = launch.chosen.get("effort")
    return [
        *launch.command,
        *_STREAMING,
        *(_DISPOSABLE if launch.disposable else ()),
        *(f"--{name}={value}" for name, value in options.items() if value),
    ]


def environment(launch: Launch) -> dict[str, str]:
    env = {
        # Haiku is otherwise told of millions of tokens left, which contradicts the sentinel.
        "CLAUDE_CODE_TOTAL_TOKENS_REMINDER": "off",
        **launch.env,
        "CLAUDE_CODE_ENTRYPOINT": "sdk-py",
        "CLAUDE_AGENT_SDK_VERSION": version("claude-agent-sdk"),
        "PWD": str(launch.cwd),
    }
    if launch.disposable:
        env |= {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}
    # Set when the editor was started from Claude Code, which refuses to run inside itself.
    env.pop("CLAUDECODE", None)
    return env
