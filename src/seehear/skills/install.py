"""Putting a skill where a host finds it."""

import os
from dataclasses import dataclass
from pathlib import Path

from seehear.destination import require_replaceable
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.hosts.config_files import write_config
from seehear.skills.document import Skill, parse_skill
from seehear.store.exports import record_export
from seehear.store.locks import named_lock
from seehear.text.redaction import redact

_LINES_NAMED = 5


@dataclass(frozen=True)
class InstalledSkill:
    """A skill in its place. `backup` is a copy of the one that it replaced, if it did."""

    skill: Skill
    path: Path
    backup: Path | None


def install_skill(content: str, folder: Path, *, overwrite: bool) -> InstalledSkill:
    """Check a skill and write it into a host's folder of skills."""
    skill = parse_skill(content)
    _refuse_secrets(content)
    with named_lock("skills"):
        existing = _find_holder(skill.name, folder)
        target = existing or folder / skill.name / "SKILL.md"
        if not target.resolve().is_relative_to(folder.resolve()):
            raise SeehearError(
                ErrorCode.SKILL_OUTSIDE_FOLDER, f"{target} leads outside {folder} through a link. Choose another name."
            )
        if existing and overwrite:
            require_replaceable(existing)
        elif existing:
            raise SeehearError(
                ErrorCode.SKILL_EXISTS,
                f"The skill {skill.name} is already at {target}. Choose another name, or set overwrite.",
            )
        backup = write_config(target, skill.text)
        record_export(target)
        return InstalledSkill(skill, target, backup)


def _refuse_secrets(content: str) -> None:
    """Refuse a skill that holds a secret, since a host sends its skills to a model, and people share them."""
    if not redact(content).secrets:
        return
    numbers = [str(number) for number, line in enumerate(content.splitlines(), 1) if redact(line).secrets]
    where = f" on line {', '.join(numbers[:_LINES_NAMED])}" if numbers else ""
    raise SeehearError(
        ErrorCode.SKILL_HAS_SECRET,
        f"The skill was not installed: it holds a password, key or token{where}. Put a variable such as $TOKEN in "
        "its place, or have the skill ask the user for it.",
    )


def _find_holder(name: str, folder: Path) -> Path | None:
    """Return the file that a new skill would replace or hide. Hosts go by the name inside a file, not by its own."""
    for usual in (folder / name / "SKILL.md", folder / f"{name}.md"):
        if os.path.lexists(usual):
            return usual
    for path in sorted([*folder.glob("*/SKILL.md"), *folder.glob("*.md")]):
        with tolerate(SeehearError, OSError, UnicodeDecodeError):
            if path.is_file() and parse_skill(path.read_text(encoding="utf-8")).name == name:
                return path
    return None
