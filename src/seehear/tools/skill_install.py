"""`skill_install`, and its command, which takes a file."""

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.files import decode_text
from seehear.locations import Location, existing_file
from seehear.operations import Effects, tool
from seehear.result import Result, ResultData
from seehear.skills.hosts import SkillHost, choose_host, is_present, skills_folder

_HOW_TO_USE = {
    "dsh": "dsh offers it within seconds, and /{name} loads it.",
    "claude": "In Claude Code, /{name} loads it. Restart Claude Code if it is not listed.",
    "codex": "In Codex, ${name} loads it. Restart Codex if it is not listed.",
}
_DSH_DESCRIPTION = 500
_MAX_FILE_BYTES = 2_000_000


class SkillInstallData(ResultData):
    path: str
    name: str
    host: SkillHost
    replaced: bool
    backup: str | None


@tool(effects=Effects(open_world=False))
def skill_install(content: str, host: SkillHost | None = None, overwrite: bool = False) -> Result[SkillInstallData]:
    """Check a skill and save it in an agent's skills folder.

    A skill that holds a password, key or token is refused. One that is replaced is kept as a backup.

    Args:
        content: SKILL.md, with a kebab-case name and description in frontmatter.
        host: Default: the caller.
        overwrite: Replace a skill of that name. Ask the user first.
    """
    from seehear.skills.install import install_skill

    host = host or choose_host(current_call().caller)
    is_new_host = not is_present(host)
    installed = install_skill(content, skills_folder(host), overwrite=overwrite)
    name = installed.skill.name
    lines = [
        f"{'Replaced' if installed.backup else 'Installed'} the skill {name} at {installed.path}.",
        f"{host} has not been used on this machine. For another agent, give host."
        if is_new_host
        else _HOW_TO_USE[host].format(name=name),
    ]
    if installed.backup:
        lines.append(f"The old one is kept as {installed.backup}.")
    if host == "dsh" and len(installed.skill.description) > _DSH_DESCRIPTION:
        lines.append(f"dsh shows its model only the first {_DSH_DESCRIPTION} characters of the description.")
    data: SkillInstallData = {
        "status": "complete",
        "path": str(installed.path),
        "name": name,
        "host": host,
        "replaced": installed.backup is not None,
        "backup": str(installed.backup) if installed.backup else None,
    }
    return Result(data, "\n".join(lines))


@tool(command="skill install FILE", offered=False)
def skill_install_file(
    file: Location, host: SkillHost | None = None, overwrite: bool = False
) -> Result[SkillInstallData]:
    """Check a SKILL.md and copy it to an agent's skills folder.

    Args:
        file: The SKILL.md.
        host: Whose folder: dsh's, Claude Code's or Codex's. By default dsh's, or else that of the only one here.
        overwrite: Replace a skill of that name.
    """
    path = existing_file(file)
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise SeehearError(ErrorCode.BAD_SKILL, f"{path} is over {_MAX_FILE_BYTES // 10**6} MB, which no SKILL.md is.")
    return skill_install(decode_text(path.read_bytes())[0], host, overwrite)
