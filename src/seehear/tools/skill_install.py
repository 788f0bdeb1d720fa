"""`skill_install`, and its command, which takes a file."""

from typing import Literal

from seehear.errors import SeehearError
from seehear.locations import Location, existing_file
from seehear.operations import Effects, tool
from seehear.result import Result
from seehear.text.decoding import decode_text

Host = Literal["dsh", "claude", "codex"]

_HOW_TO_USE = {
    "dsh": "dsh offers it within seconds, and /{name} loads it.",
    "claude": "In Claude Code, /{name} loads it. Restart Claude Code if it is not listed.",
    "codex": "In Codex, ${name} loads it. Restart Codex if it is not listed.",
}
_DSH_DESCRIPTION = 500
_MAX_FILE_BYTES = 2_000_000


@tool(effects=Effects(open_world=False))
def skill_install(content: str, host: Host = "dsh", overwrite: bool = False) -> Result:
    """Check a skill and save it in an agent's skills folder.

    Args:
        content: The whole SKILL.md, with frontmatter that has a kebab-case name and a description.
        host: Whose folder.
        overwrite: Replace a skill of that name. Ask the user first.
    """
    from seehear.skills.install import install_skill

    installed = install_skill(content, host, overwrite=overwrite)
    name = installed.skill.name
    lines = [
        f"{'Replaced' if installed.replaced else 'Installed'} the skill {name} at {installed.path}.",
        _HOW_TO_USE[host].format(name=name),
    ]
    if host == "dsh" and len(installed.skill.description) > _DSH_DESCRIPTION:
        lines.append(f"dsh shows its model only the first {_DSH_DESCRIPTION} characters of the description.")
    data = {"path": str(installed.path), "name": name, "host": host, "replaced": installed.replaced}
    return Result(data, "\n".join(lines))


@tool(command="skill install FILE", offered=False)
def skill_install_file(file: Location, host: Host = "dsh", overwrite: bool = False) -> Result:
    """Check a SKILL.md and copy it to an agent's skills folder.

    Args:
        file: The SKILL.md.
        host: Whose folder: dsh's, Claude Code's or Codex's.
        overwrite: Replace a skill of that name.
    """
    path = existing_file(file)
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise SeehearError("bad_skill", f"{path} is over {_MAX_FILE_BYTES // 10**6} MB, which no SKILL.md is.")
    return skill_install(decode_text(path.read_bytes())[0], host, overwrite)
