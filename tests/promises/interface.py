"""The public interface as one fact a line. `python -m tests.promises.interface` adds the new ones to the snapshot."""

import dataclasses
import json
import re
from pathlib import Path

from pydantic import TypeAdapter

import seehear
from scripts.data_shapes import list_paths, read_shape
from seehear.cli.app import build_app as build_commands
from seehear.operations import all_tools
from seehear.operations.schemas import flat_schema, input_schema
from seehear.settings import Settings
from tests.docs.pages import PAGES

SNAPSHOT = Path(__file__).with_name("interface.txt")


def promised():
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines())


def present():
    return {*_mcp(), *_python(), *_commands(build_commands(), "seehear"), *_settings(), *_data_keys(), *_error_codes()}


def _facts(subject, schema):
    """Each choice is a fact of its own, so that one more breaks nothing."""
    schema = {key: value for key, value in schema.items() if key != "description"}
    yield from (f"{subject} takes {choice}" for choice in schema.pop("enum", ()))
    if items := schema.pop("items", None):
        yield from _facts(f"{subject}[]", items)
    yield f"{subject} {json.dumps(schema, sort_keys=True)}"


def _mcp():
    for tool in all_tools().values():
        for mode in ("single", "split"):
            settings = Settings.model_construct(listen_mode=mode)
            if tool.is_offered(settings):
                schema = input_schema(tool, settings)
                yield f"mcp {tool.name} is offered in {mode} mode and requires {schema.get('required', [])}"
                for name, declared in schema["properties"].items():
                    yield from _facts(f"mcp {tool.name} {name}", declared)


def _python():
    for name in seehear.__all__:
        exported = getattr(seehear, name)
        yield f"python {name}"
        if dataclasses.is_dataclass(exported):
            yield from (f"python {name}.{field.name}" for field in dataclasses.fields(exported))
        for action, operation in all_tools()[name].operations.items() if name in all_tools() else ():
            subject = f"python {name} {action}".strip()
            yield f"{subject} requires {[each.python_name for each in operation.parameters if each.required]}"
            for place, each in enumerate(operation.parameters):
                default = "" if each.required else f" = {each.settings or each.declared_default!r}"
                yield f"{subject} argument {place}: {each.python_name}{default}"


def _data_keys():
    for tool in all_tools().values():
        for action, operation in tool.operations.items():
            subject = f"data {tool.name} {action}".strip()
            yield from (f"{subject}: {path}" for path in list_paths(read_shape(operation)))


def _error_codes():
    """Only those that the manual shows are promised."""
    shown = {word for page in PAGES for word in re.findall(r"`(\w+)`", page.read_text(encoding="utf-8"))}
    return (f"error {code}" for code in seehear.ErrorCode if code in shown)


def _commands(app, words):
    if app.default_command:
        arguments = app.assemble_argument_collection()
        yield f"command {words} requires {[argument.name for argument in arguments if argument.required]}"
        for argument in arguments:
            yield from (f"command {words} {flag}" for flag in argument.names)
            if argument.index is not None:
                yield f"command {words} word {argument.index}: {argument.name}"
    for word in app:
        if not word.startswith("-"):
            yield from _commands(app[word], f"{words} {word}")


def _settings():
    for name, field in Settings.model_fields.items():
        schema = flat_schema(TypeAdapter(field.rebuild_annotation()).json_schema())
        yield from _facts(f"setting {name}", schema | {"default": field.default})


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(promised() | present())), "utf-8", newline="\n")
