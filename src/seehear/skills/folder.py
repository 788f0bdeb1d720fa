"""A host's folder of skills."""

import os
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.files import write_atomically
from seehear.skills.document import Skill, parse_skill


def place_skill(skill: Skill, folder: Path, *, overwrite: bool) -> tuple[Path, bool]:
    """Write a skill, and give its path and whether it replaced one."""
    existing = _holder_of(skill.name, folder)
    target = existing or folder / skill.name / "SKILL.md"
    if not target.resolve().is_relative_to(folder.resolve()):
        raise SeehearError(
            "skill_outside_folder", f"{target} leads outside {folder} through a link. Choose another name."
        )
    if existing and not overwrite:
        raise SeehearError(
            "skill_exists", f"The skill {skill.name} is already at {target}. Choose another name, or set overwrite."
        )
    write_atomically(target, skill.text)
    return target, existing is not None


def _holder_of(name: str, folder: Path) -> Path | None:
    """The file that a new skill would replace or hide. Hosts go by the name inside a file, whatever its own is."""
    for usual in (folder / name / "SKILL.md", folder / f"{name}.md"):
        if os.path.lexists(usual):
            return usual
    for path in sorted([*folder.glob("*/SKILL.md"), *folder.glob("*.md")]):
        with tolerate(SeehearError, OSError, UnicodeDecodeError):
            if path.is_file() and parse_skill(path.read_text(encoding="utf-8")).name == name:
                return path
    return None
