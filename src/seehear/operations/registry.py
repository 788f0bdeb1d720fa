"""Finding the declared tools, and writing calls to them."""

import json
import os
import pkgutil
import shlex
import subprocess
import sys
from functools import cache
from importlib import import_module
from typing import Any

from seehear.context import current_call
from seehear.errors import ErrorCode, UsageError
from seehear.operations.tool import DECLARED, Operation, Tool


@cache
def all_tools() -> dict[str, Tool]:
    """Return every tool in `seehear.tools`, by name."""
    package = import_module("seehear.tools")
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
    return dict(sorted(DECLARED.items()))


def find_tool(name: str) -> Tool:
    if name not in DECLARED and name not in all_tools():
        raise UsageError(ErrorCode.UNKNOWN_TOOL, f"There is no tool named {name!r}.")
    return DECLARED[name]


def call_text(tool_name: str, /, **arguments: Any) -> str:
    """Write a call that the caller can make as it stands: a command on the command line, else `tool(name=value)`."""
    given = {name: value for name, value in arguments.items() if value is not None}
    interface = current_call().caller.interface
    if interface == "cli":
        tool = find_tool(tool_name)
        operation = tool.operations[given.get("action", tool.default_action)]
        return _command_line(operation, {name.rstrip("_"): value for name, value in given.items()})
    if interface == "python":
        pairs = [f"{name}={json.loads(_as_json(value))!r}" for name, value in given.items()]
    else:
        pairs = [f"{name.rstrip('_')}={_as_json(value)}" for name, value in given.items()]
    return f"{tool_name}({', '.join(pairs)})"


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=os.fspath)


def _command_line(operation: Operation, arguments: dict[str, Any]) -> str:
    positionals = []
    options = []
    for parameter in operation.parameters:
        value = arguments.get(parameter.name)
        items = [] if value is None else value if isinstance(value, list | tuple) else [value]
        if parameter.name in operation.positional_names:
            positionals += [str(item) for item in items]
        elif isinstance(value, bool):
            options.append(parameter.flag if value else parameter.flag.replace("--", "--no-", 1))
        else:
            options += [word for item in items for word in (parameter.flag, str(item))]
    dashed = any(word.startswith("-") for word in positionals)
    rest = [*options, "--", *positionals] if dashed else [*positionals, *options]
    words = ["seehear", *operation.command_words, *rest]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
