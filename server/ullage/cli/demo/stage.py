"""Where the demo runs: a scratch folder and an environment in which no real key or chat exists."""

import os
import site
import sys
from dataclasses import dataclass
from pathlib import Path

# What Python itself may need in order to start and to find ullage.
_KEPT = ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT")


@dataclass(frozen=True)
class Stage:
    root: Path
    model_url: str
    provider = "claude"

    @property
    def workspace(self) -> Path:
        return self.root / "importer"

    def environment(self) -> dict[str, str]:
        return {name: os.environ[name] for name in _KEPT if name in os.environ} | {
            "HOME": str(self.root),
            "TMPDIR": str(self.root),
            "ULLAGE_STATE_DIR": str(self.root / "state"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONUSERBASE": site.getuserbase(),
            "LANG": "C.UTF-8",
            "ANTHROPIC_BASE_URL": self.model_url,
            "ANTHROPIC_API_KEY": "scripted",
            "ANTHROPIC_MODEL": "claude-opus-5-6",
            # In a smaller window Claude would compact by itself before the second sentinel line.
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "400000",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }
