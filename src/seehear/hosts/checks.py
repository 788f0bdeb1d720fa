"""Whether each agent would start this seehear, judged from its configuration alone."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from seehear.errors import SeehearError
from seehear.hosts.catalogue import HOSTS, Host
from seehear.hosts.config_files import HOME_VARIABLE, Entry, config_errors, merge_entries, read_config
from seehear.hosts.dsh_patches import SERVER_ID

ConnectionState = Literal["connected", "broken", "not_connected", "not_installed"]


@dataclass(frozen=True)
class HostCheck:
    """One agent's connection. `problem` and `step`, which mends it, are whole sentences or empty."""

    name: str
    title: str
    path: Path
    state: ConnectionState
    problem: str = ""
    step: str = ""


def check_hosts() -> list[HostCheck]:
    """Check every agent that `connect` knows. Nothing is started or changed."""
    return [check_host(name, host) for name, host in HOSTS.items()]


def check_host(name: str, host: Host) -> HostCheck:
    """Check the agent that `seehear connect` calls `name`."""
    path = host.config_path()
    step = f"Run `seehear connect {name}`, then restart {host.title}."
    try:
        with config_errors(path):
            entry = host.syntax.entry_in(read_config(path))
    except (SeehearError, OSError) as error:
        return HostCheck(name, host.title, path, "broken", str(error), f"Mend that file. {step}")
    if entry is None:
        # Claude Code's file lies in the home folder itself.
        if path.exists() or (path.parent.is_dir() and path.parent != Path.home()):
            return HostCheck(name, host.title, path, "not_connected", f"{path} has no entry for seehear.", step)
        return HostCheck(name, host.title, path, "not_installed")
    if problem := _find_problem(entry, host):
        return HostCheck(name, host.title, path, "broken", problem, step)
    if problem := _find_problem_that_stays(entry):
        return HostCheck(name, host.title, path, "broken", problem, f"Run `seehear connect {name} --remove`. {step}")
    return HostCheck(name, host.title, path, "connected")


def _find_problem(entry: Entry, host: Host) -> str:
    """Return what connecting again would mend."""
    command = str(_server_of(entry).get("command"))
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
    env = _server_of(entry).get("env")
    return env if isinstance(env, dict) else {}
