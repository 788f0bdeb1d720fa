"""Running every check, so that no fault hides another and no secret is shown."""

import locale
import platform
import sqlite3
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace

import psutil

from seehear.context import calling, current_call
from seehear.doctor import Check, features
from seehear.doctor.agents import check_agents
from seehear.doctor.home import check_settings, check_storage
from seehear.doctor.libraries import check_libraries
from seehear.settings import load_usable_settings
from seehear.text.quoting import one_line
from seehear.text.redaction import redact

_CHECKS: dict[str, Callable[[], Iterable[Check]]] = {
    "storage": check_storage,
    "libraries": check_libraries,
    "models": features.check_models,
    "screen": features.check_screen,
    "sound devices": features.check_audio,
    "vision endpoint": features.check_vision_endpoint,
    "agents": check_agents,
}


def describe_system() -> str:
    return (
        f"{platform.platform()}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, encoding {locale.getencoding()}"
    )


def run_checks() -> list[Check]:
    """Check every part, going on with the usable settings where some are bad."""
    call = replace(current_call())
    call.settings, problems = load_usable_settings()
    with calling(call), ThreadPoolExecutor(1) as pool:
        # Loading the libraries takes longest and has a process of its own, so the other checks go on meanwhile.
        libraries = pool.submit(copy_context().run, _run_check, "libraries")
        reports = {subject: _run_check(subject) for subject in _CHECKS if subject != "libraries"}
        reports["libraries"] = libraries.result()
        checks = [
            *check_settings(call.settings, problems),
            *(check for subject in _CHECKS for check in reports[subject]),
        ]
    return [replace(check, detail=redact(one_line(check.detail)).text) for check in checks]


def _run_check(subject: str) -> list[Check]:
    current_call().progress("Checking the {name}", name=subject)
    checks: list[Check] = []
    try:
        checks += _CHECKS[subject]()
    except Exception as error:
        checks.append(Check(subject, "fault", f"Could not be checked: {error}"))
    return checks
