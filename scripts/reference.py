"""Writes the tool and settings reference, and the typed overloads, from the declarations."""

import json
from pathlib import Path

from pydantic import TypeAdapter

from scripts.data_shapes import format_shape, read_shape
from scripts.overloads import STUB, write_overloads
from seehear.operations import Operation, Tool, all_tools
from seehear.operations.parameters import Parameter
from seehear.operations.schemas import flat_schema
from seehear.settings import GROUPS, Settings

DOCS = Path(__file__).resolve().parents[1] / "docs"
_NOTE = "<!-- Written by `python -m scripts.reference`. -->"
_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to", "exclusiveMaximum": "below"}

_TOOLS_INTRODUCTION = """\
A tool has one name over MCP and in Python (`seehear.video_read(...)`), and a command. An argument `x_y` is the flag
`--x-y`, and a switch that can be on has `--no-x`. Every command takes `--json`, which prints the result's `.data`,
and `--verbose`. Times are seconds, `1:30`, `00:01:30.5` or `1m30s`. In Python, `from` is `from_` and `with` is `with_`,
and a tool with actions takes the action first: `seehear.screen_record("start", seconds=60)`. A command takes objects
as JSON, or from a file as `@FILE`.

A call returns a `Result` with `.data`, `.text` and `.images`. `.data["status"]` is `complete`, `partial` or `failed`,
and a part that is missing comes with its reason. An expected failure raises `SeehearError` with an `ErrorCode`.
A command then prints one line and exits 1, or 2 for wrong usage. A partial result exits 0.

Each `.data` is a `TypedDict`. Its keys are listed below, with `{}` for an object and `[]` for a list. A key that does
not apply to a call may be absent or null."""

_COMMANDS_INTRODUCTION = """\
An agent cannot call these. Two more serve until they are stopped: [`seehear mcp`](connecting.md#other-mcp-clients) and
[`seehear ui`](web.md)."""

_SETTINGS_INTRODUCTION = """\
`seehear config` lists the values in force and the file that holds them. `seehear config set NAME VALUE` stores one, and
`seehear config unset NAME` removes it. The file is read on every call, so a running server needs no restart.
The variable `SEEHEAR_<NAME>` overrides the file.

These are read from the environment only:

| Variable | Meaning |
|---|---|
| `SEEHEAR_HOME` | One folder for the settings, the database, recordings, packs and caches. Models stay outside it. |
| `SEEHEAR_ASR_API_KEY`, `SEEHEAR_VISION_API_KEY` | Keys for the transcription and vision endpoints. |
| `BILI_SESSDATA` | A Bilibili login cookie, sent only to Bilibili. |
| `HF_ENDPOINT`, `HF_TOKEN` | Another model hub, and a token that is sent only to that hub. |"""


def pages() -> dict[Path, str]:
    return {DOCS / "tools.md": _tools_page(), DOCS / "settings.md": _settings_page(), STUB: write_overloads()}


def _tools_page() -> str:
    defaults = Settings.model_construct()
    offered = [tool for tool in all_tools().values() if tool.is_offered(defaults)]
    others = [tool for tool in all_tools().values() if tool not in offered]
    narrow = [tool for tool in others if tool.is_offered(Settings.model_construct(listen_mode="split"))]
    commands = [operation for tool in others if tool not in narrow for operation in tool.operations.values()]
    blocks = [_NOTE, "# Tools and commands", _TOOLS_INTRODUCTION, "## Tools", _contents(offered)]
    shapes: dict[str, str] = {}
    blocks += [block for tool in offered for block in _tool_section(tool, shapes)]
    blocks += ["## Narrow tools for listening", "Over MCP, these replace `listen` when `listen_mode` is `split`."]
    blocks += [block for tool in narrow for block in _tool_section(tool, shapes)]
    blocks += ["## Commands with no tool", _COMMANDS_INTRODUCTION]
    for operation in commands:
        blocks += [
            f"### `seehear {operation.command}`",
            *_operation(operation, ""),
            _data_line(operation, f"`seehear {operation.command}`", shapes),
        ]
    return "\n\n".join(blocks) + "\n"


def _contents(tools: list[Tool]) -> str:
    rows = [_row(f"[`{tool.name}`](#{tool.name})", tool.summary.split(". ")[0].rstrip(".")) for tool in tools]
    return "\n".join(["| Tool | Use |", "|---|---|", *rows])


def _tool_section(tool: Tool, shapes: dict[str, str]) -> list[str]:
    blocks = [f"### `{tool.name}`", *([tool.summary] if tool.has_actions else [])]
    for action, operation in tool.operations.items():
        heading = f"#### Action `{action}`" + (" (default)" if action == tool.default_action else "")
        blocks += [*([heading] if action else []), *_operation(operation, operation.command)]
        blocks.append(_data_line(operation, f"`{tool.name}`" + (f" `{action}`" if action else ""), shapes))
    return blocks


def _data_line(operation: Operation, name: str, shapes: dict[str, str]) -> str:
    """List the keys of `.data`, or name the first operation in `shapes` that has the same."""
    keys = ", ".join(f"`{key}`" for key in format_shape(read_shape(operation)) if key != "status")
    first = shapes.setdefault(keys, name)
    return f"`.data`: {keys or 'only `status`' if first == name else f'as for {first}'}."


def _operation(operation: Operation, command: str) -> list[str]:
    blocks = [*([f"`seehear {command}`"] if command else []), operation.description]
    if rows := [_parameter_row(parameter) for parameter in operation.parameters]:
        blocks.append("\n".join(["| Argument | Values | Default | Meaning |", "|---|---|---|---|", *rows]))
    return blocks


def _parameter_row(parameter: Parameter) -> str:
    if parameter.settings:
        default = "setting " + " or ".join(f"`{name}`" for name in parameter.settings)
    else:
        default = "required" if parameter.required else _code(parameter.declared_default)
    meaning = parameter.description + ("" if parameter.over_mcp else " Not over MCP.")
    return _row(f"`{parameter.name}`", _values(parameter.adapter.json_schema()), default, meaning)


def _settings_page() -> str:
    blocks = [_NOTE, "# Settings", _SETTINGS_INTRODUCTION]
    for group in GROUPS:
        rows = [
            _row(
                f"`{name}`",
                _values(TypeAdapter(field.rebuild_annotation()).json_schema()),
                _code(field.default),
                field.description or "",
            )
            for name, field in group.model_fields.items()
        ]
        blocks += [
            f"## {group.__doc__}",
            "\n".join(["| Name | Values | Default | Meaning |", "|---|---|---|---|", *rows]),
        ]
    return "\n\n".join(blocks) + "\n"


def _values(schema: dict) -> str:
    flat = flat_schema(schema)
    if "enum" in flat:
        return ", ".join(f"`{choice}`" for choice in flat["enum"])
    if "items" in flat:
        return f"list of {_values(flat['items'])}"
    kind = flat["type"] if isinstance(flat["type"], str) else " or ".join(flat["type"])
    if "minimum" in flat and "maximum" in flat:
        return f"{kind}, {flat['minimum']} to {flat['maximum']}"
    # A flat schema leaves out the exclusive bounds.
    bounds = schema | flat
    return ", ".join([kind, *(f"{words} {bounds[key]}" for key, words in _BOUNDS.items() if key in bounds)])


def _code(value: object) -> str:
    return "" if value in (None, "", [], ()) else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.strip().replace("|", "\\|").replace("<", "&lt;") for cell in cells) + " |"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
