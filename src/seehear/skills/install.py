"""Putting a skill where a host finds it."""

import os
from dataclasses import dataclass
from pathlib import Path

from seehear.hosts.folders import claude_home, codex_home, dsh_home
from seehear.skills.document import Skill, parse_skill
from seehear.skills.folder import place_skill
from seehear.store.locks import named_lock


@dataclass(frozen=True)
class Installed:
    skill: Skill
    path: Path
    replaced: bool


def skills_folder(host: str) -> Path:
    if host == "codex":
        # Codex documents the shared folder, and still reads its own, which is what someone who moved it expects.
        return (codex_home() if os.environ.get("CODEX_HOME", "").strip() else Path.home() / ".agents") / "skills"
    return (claude_home() if host == "claude" else dsh_home()) / "skills"


def install_skill(content: str, host: str, *, overwrite: bool) -> Installed:
    skill = parse_skill(content)
    with named_lock("skills"):
        return Installed(skill, *place_skill(skill, skills_folder(host), overwrite=overwrite))
