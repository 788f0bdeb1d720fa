"""Checks of the settings, the folders and the database."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.request import getproxies_environment

from seehear.doctor import Check
from seehear.errors import SeehearError
from seehear.hosts.catalogue import SECRETS
from seehear.settings import Settings, cache_dir, data_dir, settings_path
from seehear.settings.file import hide_url_secrets
from seehear.store.database import connect, database_path

_LOW_DISK_BYTES = 500e6
# These hold the user's own words, which a bug report does not need.
_PRIVATE_SETTINGS = ("vocabulary", "screen_region")


def check_settings(settings: Settings, problems: dict[str, str]) -> Iterator[Check]:
    """Report each bad setting, then those that differ from their defaults, and which keys and proxies are set."""
    for problem in problems.values():
        yield Check("settings", "fault", problem)
    changed = [
        f"{name}={'(set)' if name in _PRIVATE_SETTINGS else hide_url_secrets(value)}"
        for name, field in Settings.model_fields.items()
        if (value := getattr(settings, name)) != field.default
    ]
    yield Check("settings", "ok", f"{', '.join(changed) or 'all at their defaults'} ({settings_path()})")
    variables = [name for name in (*SECRETS, "HF_ENDPOINT") if os.environ.get(name)]
    variables += [f"{scheme}_proxy" for scheme in getproxies_environment()]
    yield Check("variables", "ok", f"set, values not shown: {', '.join(variables)}" if variables else "none set")


def check_storage() -> Iterator[Check]:
    yield _check_folder("data folder", data_dir())
    yield _check_folder("cache folder", cache_dir())
    if database_path().exists():
        yield _check_database()


def _check_folder(part: str, folder: Path) -> Check:
    try:
        tempfile.TemporaryFile(dir=folder).close()
        free = shutil.disk_usage(folder).free
    except OSError as error:
        return Check(part, "fault", f"Cannot write in {folder} ({error.strerror}). Set SEEHEAR_HOME to another folder.")
    if free < _LOW_DISK_BYTES:
        return Check(part, "fault", f"{folder} has {free / 1e6:.0f} MB free. Run `seehear cache clear`, or free some.")
    return Check(part, "ok", f"{folder}, {free / 1e9:.0f} GB free")


def _check_database() -> Check:
    try:
        with connect() as database:
            is_sound = database.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
            schema = database.execute("PRAGMA user_version").fetchone()[0]
    except SeehearError as error:
        return Check("database", "fault", error.message)
    if not is_sound:
        step = "Restore it from a backup, or move it away and index again."
        return Check("database", "fault", f"{database_path()} is damaged. {step}")
    return Check("database", "ok", f"schema {schema}, {database_path().stat().st_size / 1e6:.1f} MB")
