"""The real programs that the tests drive, each pinned. `python -m tests.rig.install` fetches them.

To add one, add a row. It gets the folder `.tools/<name>`, and its programs are linked into
`.tools/bin`, which leads the sealed PATH. A test asks for it with `@pytest.mark.needs("<name>")`.
"""

from tests.rig.sources import Conda, Debian, Npm, NpmProject, Pip

COMPONENTS = {
    "node": Conda("nodejs=22", programs=("node", "npm", "npx")),
    "codex": Npm("@openai/codex@0.177.4", programs=("codex",)),
    "opencode": Npm("opencode-ai@1.19.5", programs=("opencode",)),
    "pi": Npm("@earendil-works/pi-coding-agent@1.11.0", programs=("pi",)),
    "grok": Npm("@xai-official/grok@1.0.41", programs=("grok",)),
    "claude-agent-acp": Npm(
        "@agentclientprotocol/claude-agent-acp@0.117.1", programs=("claude-agent-acp",)
    ),
    "codex-acp": Npm("@agentclientprotocol/codex-acp@2.14.1", programs=("codex-acp",)),
    "hermes": Pip("hermes-agent[acp]==0.19.0", programs=("hermes",)),
    "nvim": Conda("nvim=0.12.2", programs=("nvim",)),
    "code-server": Conda("code-server=4.114.0", programs=("code-server",)),
    "stylua": Conda("stylua=2.5.2", programs=("stylua",)),
    "selene": Conda("selene=0.29.0", programs=("selene",)),
    "llama.cpp": Conda("llama.cpp=9222=cpu*", programs=("llama-server",)),
    "ollama": Conda("ollama=0.24.0=cpu*", programs=("ollama",)),
    "gguf": Pip("gguf==0.19.0", programs=("gguf-dump",)),
    "tmux": Debian("tmux", programs=("tmux",)),
    "chromium": Debian("chromium", programs=("chromium",)),
    "vscode-packages": NpmProject("editors/vscode"),
}
