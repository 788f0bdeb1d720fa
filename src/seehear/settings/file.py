"""Reading and changing the settings file."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from seehear.errors import ErrorCode, SeehearError, advise
from seehear.files import decode_text, locked, write_atomically
from seehear.settings.folders import locks_dir, make_private_roots, settings_path
from seehear.settings.schema import ENV_PREFIX, Settings

T = TypeVar("T")

HIDDEN = "***"

_USER_INFO = re.compile(r"(?<=://).*(?=@)")
_QUERY_VALUE = re.compile(r"([?&][^=&]*=)[^&]+")


def load_settings() -> Settings:
    """Read the file and the environment afresh."""
    stored = stored_settings()
    check_names(stored, f" in {settings_path()}")
    try:
        return Settings(**stored | _read_variables())
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise _bad_value(error, f" in {overriding_variable(name) or settings_path()}") from None


def load_usable_settings() -> tuple[Settings, dict[str, str]]:
    """Return the settings that can be used, with defaults for the others, and the fault of each by name.

    A file that cannot be read at all is reported under the empty name. This is for showing and repairing the
    settings. Operations use `load_settings`, which refuses a bad file.
    """
    try:
        given = stored_settings()
    except SeehearError as error:
        return Settings.model_construct(), {"": error.message}
    given |= _read_variables()
    usable: dict[str, Any] = {}
    problems = {}
    for name, value in given.items():
        where = f" in {overriding_variable(name) or settings_path()}"
        try:
            check_names([name], where)
            usable[name] = getattr(Settings(**{name: value}), name)
        except SeehearError as error:
            problems[name] = error.message
        except ValidationError as error:
            problems[name] = _bad_value(error, where).message
    return Settings.model_construct(**usable), problems


def stored_settings() -> dict[str, Any]:
    """Return what the file says, unchecked."""
    try:
        return tomllib.loads(_file_text())
    except (ValueError, RecursionError) as error:
        raise SeehearError(
            ErrorCode.BAD_SETTINGS,
            f'{settings_path()} is not valid TOML: {error}. Write lines such as asr_model = "base", '
            "with plain quotes and spaces, and single quotes around a Windows path.",
        ) from None


def save_settings(changes: Mapping[str, Any]) -> None:
    """Store all the changes or none, keeping the file's comments. None removes a setting."""
    import tomlkit

    if "screen_region" in changes:
        # The process belonged to the window that was chosen before.
        changes = {"screen_process": None, **changes}
    given = {name: value for name, value in changes.items() if value is not None}
    check_names(given)
    try:
        checked = Settings(**given)
    except ValidationError as error:
        raise _bad_value(error) from None
    make_private_roots()
    with locked(locks_dir() / "settings.lock"):
        # A misspelt name that is in the file can be removed.
        check_names(changes.keys() - stored_settings().keys())
        document = tomlkit.parse(_file_text())
        for name in changes:
            if name in given:
                document[name] = getattr(checked, name)
            else:
                document.pop(name, None)
        write_atomically(settings_path().resolve(), tomlkit.dumps(document), private=True)


def overriding_variable(name: str) -> str | None:
    """Return the environment variable that overrides a setting, if one does."""
    variable = ENV_PREFIX + name.upper()
    return variable if os.environ.get(variable) else None


def check_names(names: Iterable[str], where: str = "") -> None:
    for name in names:
        if name not in Settings.model_fields:
            near = difflib.get_close_matches(name.lower(), Settings.model_fields, n=1)
            hint = f" Did you mean {near[0]}?" if near else advise("`seehear config` lists the settings.")
            mend = advise(f"`seehear config unset {name}` removes it.") if where else ""
            raise SeehearError(ErrorCode.BAD_SETTINGS, f"Unknown setting {name!r}{where}.{hint}{mend}")


def _read_variables() -> dict[str, Any]:
    return {name: os.environ[variable] for name in Settings.model_fields if (variable := overriding_variable(name))}


def _file_text() -> str:
    try:
        raw = settings_path().read_bytes()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SeehearError(ErrorCode.BAD_SETTINGS, f"Cannot read {settings_path()}: {error.strerror}.") from None
    return "\n".join([*decode_text(raw)[0].splitlines(), ""])


def _bad_value(error: ValidationError, where: str = "") -> SeehearError:
    problem = error.errors()[0]
    name = problem["loc"][0]
    # A regular expression explains nothing to the person who typed the value.
    is_pattern = problem["type"] == "string_pattern_mismatch"
    reason = Settings.model_fields[str(name)].description if is_pattern else f"{problem['msg']}."
    return SeehearError(
        ErrorCode.BAD_SETTINGS,
        f"Setting {name} = {hide_url_secrets(problem['input'])!r}{where} is not valid. {reason}",
        cause=name,
    )


def hide_url_secrets(value: T) -> T | str:
    """Replace a URL's user name, password and query values with stars. Any other value stays as it is."""
    if not isinstance(value, str) or "://" not in value:
        return value
    return _QUERY_VALUE.sub(rf"\1{HIDDEN}", _USER_INFO.sub(HIDDEN, value))
