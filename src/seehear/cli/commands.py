"""Making a command out of a declared operation."""

import inspect
import json
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import Annotated, Any

import cyclopts

from seehear.cli.terminal import Terminal
from seehear.context import Call, Caller, calling
from seehear.files import decode_text
from seehear.locations import existing_file
from seehear.operations import Tool, all_tools
from seehear.operations.parameters import Parameter
from seehear.settings import Settings


def _common_switch(name: str, flag: str, description: str) -> inspect.Parameter:
    declaration = cyclopts.Parameter(name=flag, negative=False, show_default=False, help=description)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Annotated[bool, declaration]
    )


_JSON_SWITCH = _common_switch("as_json", "--json", "Print the data as JSON.")
_VERBOSE_SWITCH = _common_switch("verbose", "--verbose", "Log every swallowed error and every fallback.")


def build_command(tool: Tool, action: str) -> Callable[..., int]:
    """Build the function that Cyclopts calls. It hands on words as typed, so that all interfaces validate alike."""
    operation = tool.operations[action]
    by_name = {parameter.name: parameter for parameter in operation.parameters}
    positionals = [_declare(by_name.pop(name), positional=True) for name in operation.positional_names]
    options = [_declare(parameter, positional=False) for parameter in by_name.values()]
    signature = inspect.Signature([*positionals, *options, _JSON_SWITCH, _VERBOSE_SWITCH])

    def command(*args: Any, **kwargs: Any) -> int:
        arguments = signature.bind(*args, **kwargs).arguments
        as_json = arguments.pop(_JSON_SWITCH.name, False)
        terminal = Terminal()
        verbose = arguments.pop(_VERBOSE_SWITCH.name, False)
        call = Call(Caller("cli"), on_progress=terminal.show, on_confirm=terminal.ask, verbose=verbose)
        call.show_captions = partial(terminal.show_captions, sys.stderr if as_json else sys.stdout)
        with closing(terminal), calling(call):
            for parameter in operation.parameters:
                if parameter.holds_objects and parameter.python_name in arguments:
                    arguments[parameter.python_name] = _read_named_files(arguments[parameter.python_name])
            result = operation.run({name.rstrip("_"): value for name, value in arguments.items()})
        print(_as_json(result.data) if as_json else result.text, flush=True)
        return 1 if result.status == "failed" else 0

    command.__doc__ = _name_commands(operation.description)
    command.__dict__["__signature__"] = signature
    command.__annotations__ = {name: declared.annotation for name, declared in signature.parameters.items()}
    return command


def _read_named_files(words: Any) -> Any:
    """Put a file's text in the place of `@FILE`, since Windows's shells spoil the quotes of JSON."""
    if isinstance(words, list):
        return list(map(_read_named_files, words))
    return decode_text(existing_file(words[1:]).read_bytes())[0] if words.startswith("@") else words


def _name_commands(text: str) -> str:
    """Replace the names of tools with their commands. Descriptions are written for models, but people type commands."""

    def command_of(name: re.Match[str]) -> str:
        tool = all_tools().get(name[0])
        words = [operation.command_words for operation in tool.operations.values()] if tool else [[]]
        shared = words[0] if len(words) == 1 else words[0][:-1]
        return f"`seehear {' '.join(shared)}`" if shared else name[0]

    return re.sub(r"\b[a-z]+_[a-z_]+", command_of, text)


def _as_json(data: Mapping[str, Any]) -> str:
    # PowerShell decodes a pipe by the console's code page, whatever was written to it. Escapes survive that.
    escape = sys.platform == "win32" or sys.stdout.encoding.lower() != "utf-8"
    return json.dumps(data, ensure_ascii=escape, indent=2, allow_nan=False)


def _declare(parameter: Parameter, *, positional: bool) -> inspect.Parameter:
    words: Any = bool if parameter.is_switch else list[str] if parameter.is_list else str
    words = words if parameter.required else words | None
    can_be_on = parameter.is_switch and parameter.declared_default is not False
    declaration = cyclopts.Parameter(
        name=parameter.flag,
        help=_write_help(parameter),
        negative=parameter.flag.replace("--", "--no-", 1) if can_be_on else False,
        show_default=False,
        # A region such as -1920,0,800,600 starts with a hyphen.
        allow_leading_hyphen=not positional and not parameter.is_switch and not parameter.is_list,
        consume_multiple=parameter.is_list and positional,
        json_list=False,
    )
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD if positional else inspect.Parameter.KEYWORD_ONLY
    default = inspect.Parameter.empty if parameter.required else None
    return inspect.Parameter(parameter.python_name, kind, default=default, annotation=Annotated[words, declaration])


def _write_help(parameter: Parameter) -> str:
    notes = [_name_commands(parameter.description)]
    if parameter.holds_objects:
        notes.append("JSON, or @FILE.")
    if parameter.choices:
        notes.append(f"Choices: {', '.join(map(str, parameter.choices))}.")
    if parameter.settings:
        name = parameter.settings[0]
        notes.append(f"Default: setting `{name}` ({Settings.model_fields[name].default!r}).")
    elif not parameter.required and parameter.declared_default not in (None, False, ""):
        notes.append(f"Default: {parameter.declared_default}.")
    return " ".join(notes)
