"""Where each agent keeps its settings and logs. Asking creates nothing."""

import os
import sys
from pathlib import Path


def _locate_folder(variable: str, default_name: str) -> Path:
    named = os.environ.get(variable, "").strip()
    return Path(named).expanduser().absolute() if named else Path.home() / default_name


def dsh_home() -> Path:
    return _locate_folder("DSH_HOME", ".dsh")


def claude_home() -> Path:
    return _locate_folder("CLAUDE_CONFIG_DIR", ".claude")


def codex_home() -> Path:
    return _locate_folder("CODEX_HOME", ".codex")


def claude_config() -> Path:
    """Return Claude Code's settings file: beside its usual folder, or inside one that was moved."""
    return _locate_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"


def cursor_home() -> Path:
    return Path.home() / ".cursor"


def hermes_home() -> Path:
    if sys.platform == "win32" and not os.environ.get("HERMES_HOME", "").strip():
        return _locate_folder("LOCALAPPDATA", "AppData/Local") / "hermes"
    return _locate_folder("HERMES_HOME", ".hermes")


def gemini_home() -> Path:
    # Its variable stands for the user's home, not for its own folder.
    return _locate_folder("GEMINI_CLI_HOME", "") / ".gemini"


def opencode_home() -> Path:
    # It uses the XDG folders on every system.
    return _locate_folder("XDG_CONFIG_HOME", ".config") / "opencode"


def opencode_database() -> Path:
    return (
        _locate_folder("XDG_DATA_HOME", ".local/share") / "opencode" / (os.environ.get("OPENCODE_DB") or "opencode.db")
    )


def agents_homes() -> list[Path]:
    return [claude_home(), codex_home(), cursor_home(), dsh_home(), gemini_home(), hermes_home(), opencode_home()]
