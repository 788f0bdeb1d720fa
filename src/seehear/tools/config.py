"""`seehear config`: for people only, since no tool may change a setting."""

import json
from typing import Any

from seehear.operations import Tool
from seehear.operations.settings_changes import change_settings
from seehear.result import Result, ResultData
from seehear.settings import GROUPS, load_settings, settings_path
from seehear.settings.file import check_names, hide_url_secrets, overriding_variable


class SettingsData(ResultData):
    path: str
    settings: dict[str, Any]


class SettingData(ResultData):
    name: str
    value: Any


class SettingChangeData(ResultData):
    name: str
    path: str


config = Tool("config", "Show and change settings.", offered=False, default_action="show")


@config.action("show", command="config show")
def show() -> Result[SettingsData]:
    """List every setting with the value in force."""
    values = {name: hide_url_secrets(value) for name, value in load_settings().model_dump().items()}
    lines = [f"# {settings_path()}"]
    for group in GROUPS:
        lines += ["", f"# {group.__doc__}"]
        lines += [_format_line(name, values[name]) for name in group.model_fields]
    return Result({"status": "complete", "path": str(settings_path()), "settings": values}, "\n".join(lines))


@config.action("get", command="config get NAME")
def get(name: str) -> Result[SettingData]:
    """Print the value of one setting.

    Args:
        name: The setting.
    """
    check_names([name])
    value = hide_url_secrets(getattr(load_settings(), name))
    return Result(
        {"status": "complete", "name": name, "value": value}, value if isinstance(value, str) else json.dumps(value)
    )


@config.action("set", command="config set NAME VALUE")
def set_(name: str, value: str) -> Result[SettingChangeData]:
    """Store a setting. It applies from the next call, in running servers too.

    Args:
        name: The setting.
        value: Its new value.
    """
    change_settings({name: value})
    return _report_change(name, f"Set {name} to {hide_url_secrets(value)}")


@config.action("unset", command="config unset NAME")
def unset(name: str) -> Result[SettingChangeData]:
    """Return a setting to its default.

    Args:
        name: The setting.
    """
    change_settings({name: None})
    return _report_change(name, f"Removed {name}")


def _format_line(name: str, value: object) -> str:
    variable = overriding_variable(name)
    return f"{name} = {json.dumps(value, ensure_ascii=False)}" + (f"  # from {variable}" if variable else "")


def _report_change(name: str, what: str) -> Result[SettingChangeData]:
    variable = overriding_variable(name)
    warning = f" The variable {variable} still overrides it." if variable else ""
    return Result(
        {"status": "complete", "name": name, "path": str(settings_path())}, f"{what} in {settings_path()}.{warning}"
    )
