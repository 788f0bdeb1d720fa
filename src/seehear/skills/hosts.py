"""The agents that take skills, and where each keeps them."""

import os
from pathlib import Path
from typing import Literal

from seehear.context import Caller
from seehear.errors import ErrorCode, UsageError
from seehear.hosts.folders import claude_home, codex_home, dsh_home

SkillHost = Literal["dsh", "claude", "codex"]

# How each names itself to an MCP server, and the variable that moves its folder.
_CLIENT_NAMES: dict[SkillHost, tuple[str, ...]] = {
    "dsh": ("dsh", "deepseek"),
    "claude": ("claude",),
    "codex": ("codex",),
}
_HOMES = {
    "dsh": ("DSH_HOME", dsh_home),
    "claude": ("CLAUDE_CONFIG_DIR", claude_home),
    "codex": ("CODEX_HOME", codex_home),
}


def choose_host(caller: Caller) -> SkillHost:
    """Return the host that is calling or, for any other caller, dsh or else the only one on this machine."""
    client = (caller.host or "").lower()
    for host, names in _CLIENT_NAMES.items():
        if any(name in client for name in names):
            return host
    present = [host for host in _CLIENT_NAMES if is_present(host)]
    if len(present) == 1 or "dsh" in present:
        return present[0]
    # A person may set up their skills before their agent. A model would only believe that it had gained one.
    if not present and caller.interface != "mcp":
        return "dsh"
    found = f"Both {' and '.join(present)} are" if present else "None of dsh, claude and codex is"
    raise UsageError(ErrorCode.MISSING_ARGUMENT, f"host is required. {found} on this machine.")


def is_present(host: SkillHost) -> bool:
    variable, find_home = _HOMES[host]
    return bool(os.environ.get(variable, "").strip()) or find_home().is_dir()


def skills_folder(host: SkillHost) -> Path:
    if host == "codex":
        # Codex documents the shared folder, and still reads its own, which is what someone who moved it expects.
        return (codex_home() if os.environ.get("CODEX_HOME", "").strip() else Path.home() / ".agents") / "skills"
    return (claude_home() if host == "claude" else dsh_home()) / "skills"
