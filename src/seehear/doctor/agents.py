"""Whether each agent would start this seehear, judged from its configuration alone."""

import os
import shutil
import sys
from pathlib import Path

from seehear.doctor import Check
from seehear.errors import SeehearError
from seehear.hosts.catalogue import HOSTS, Host
from seehear.hosts.config_files import HOME_VARIABLE, Entry, config_errors, merge_entries, read_config
from seehear.hosts.dsh_patches import SERVER_ID


def check_agents() -> list[Check]:
    """Check every agent that `connect` knows and that is installed. Nothing is started or changed."""
    checks = [check for name, host in HOSTS.items() if (check := check_agent(name, host))]
    return checks or [Check("agents", "note", f"None was found. Run `seehear connect {'|'.join(HOSTS)}`.")]


def check_agent(name: str, host: Host) -> Check | None:
    """Check the agent that `seehear connect` calls `name`. None if it is not installed."""
    path = host.config_path()
    step = f"Run `seehear connect {name}`, then restart {host.title}."
    try:
        with config_errors(path):
            entry = host.syntax.entry_in(read_config(path))
    except (SeehearError, OSError) as error:
        return Check(host.title, "fault", f"{error} Mend that file. {step}")
    if entry is None:
        # Claude Code's file lies in the home folder itself.
        is_installed = path.exists() or (path.parent.is_dir() and path.parent != Path.home())
        return Check(host.title, "note", f"{path} has no entry for seehear. {step}") if is_installed else None
    if problem := _find_problem(entry, host):
        return Check(host.title, "fault", f"{problem} {step}")
    if problem := _find_problem_that_stays(entry):
        return Check(host.title, "fault", f"{problem} Run `seehear connect {name} --remove`. {step}")
    return Check(host.title, "ok", f"connected in {path}")


def _find_problem(entry: Entry, host: Host) -> str:
    """Return what connecting again would mend."""
    words = _server_of(entry).get("command")
    command = str(words[0] if words and isinstance(words, list) else words)
    if not shutil.which(command):
        return f"It starts {command}, which is not there."
    if Path(shutil.which(command) or command).parent != Path(sys.executable).parent:
        return f"It starts another installation of seehear, with {command}."
    home = _env_of(entry).get(HOME_VARIABLE)
    if home != (wanted := _env_of(host.entry()).get(HOME_VARIABLE, home)):
        return f"It does not read the settings in {wanted}, where {HOME_VARIABLE} points here."
    return "Its entry is not the one that this seehear writes." if merge_entries(entry, host.entry()) != entry else ""


def _find_problem_that_stays(entry: Entry) -> str:
    """Return what the user put in the entry, which connecting again would keep."""
    parts = [part for part in (entry, entry.get(SERVER_ID)) if isinstance(part, dict)]
    if any(part.get("enabled") is False or part.get("disabled") is True for part in parts):
        return "Its entry is switched off."
    if (home := _env_of(entry).get(HOME_VARIABLE)) and not os.environ.get(HOME_VARIABLE):
        return f"It reads the settings in {home}, since its entry sets {HOME_VARIABLE}, which is not set here."
    return ""


def _server_of(entry: Entry) -> Entry:
    server = entry[SERVER_ID].get("config") if isinstance(entry.get(SERVER_ID), dict) else entry
    return server if isinstance(server, dict) else {}


def _env_of(entry: Entry) -> Entry:
    env = _server_of(entry).get("env", entry.get("environment"))
    return env if isinstance(env, dict) else {}
