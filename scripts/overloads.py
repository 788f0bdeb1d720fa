"""Writes the typed overloads of the tools that have actions, from their declarations."""

import inspect
import subprocess
import sys
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import seehear
from seehear.operations import Tool, all_tools

STUB = Path(seehear.__file__).with_name("_overloads.pyi")

_HEAD = "# The tools with actions, as type checkers see them. Written by `python -m scripts.reference`."


def write_overloads() -> str:
    imports = {"from typing import Literal, overload"}
    tools = [tool for tool in all_tools().values() if tool.has_actions and tool.name in seehear.__all__]
    overloads = [_write_overload(tool, action, imports) for tool in tools for action in tool.operations]
    source = "\n".join([_HEAD, *sorted(imports), *overloads])
    for command in (["check", "--select", "I", "--fix"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", STUB]
        source = subprocess.check_output(ruff, input=source, encoding="utf-8")
    return source


def _write_overload(tool: Tool, action: str, imports: set[str]) -> str:
    operation = tool.operations[action]
    is_default = action == tool.default_action
    parameters = [f'action: Literal["{action}"]' + " = ..." * is_default]
    for parameter in operation.parameters:
        annotation = _write_type(parameter.annotation, imports)
        parameters.append(f"{parameter.python_name}: {annotation}" + " = ..." * (is_default or not parameter.required))
    result = _write_type(inspect.signature(operation.function, eval_str=True).return_annotation, imports)
    return f"@overload\ndef {tool.name}({', '.join(parameters)}) -> {result}: ..."


def _write_type(annotation: Any, imports: set[str]) -> str:
    """Write a type without its validators, and add the imports that it needs."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        return _write_type(arguments[0], imports)
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, arguments))}]"
    if origin in (Union, UnionType):
        return " | ".join(_write_type(argument, imports) for argument in arguments)
    if origin:
        return f"{_write_type(origin, imports)}[{', '.join(_write_type(each, imports) for each in arguments)}]"
    if annotation is NoneType:
        return "None"
    if annotation.__module__ != "builtins":
        imports.add(f"from {annotation.__module__} import {annotation.__name__}")
    return annotation.__name__
