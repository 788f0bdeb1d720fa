"""Tools as flat JSON schemas, kept small because every conversation pays for them."""

from typing import Any

from seehear.operations.parameters import Parameter
from seehear.operations.tool import Tool
from seehear.settings import Settings

_KEPT = ("type", "enum", "items", "minimum", "maximum", "minItems", "maxItems")


def input_schema(tool: Tool, settings: Settings) -> dict[str, Any]:
    properties: dict[str, Any] = {}
    if tool.has_actions:
        properties["action"] = {"type": "string", "enum": list(tool.operations)}
        if tool.default_action:
            properties["action"]["default"] = tool.default_action
        required = [] if tool.default_action else ["action"]
    else:
        required = [name for name, parameter in tool.parameters.items() if parameter.required]
    for name, parameter in tool.parameters.items():
        if parameter.over_mcp:
            properties[name] = _property(parameter, settings)
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _property(parameter: Parameter, settings: Settings) -> dict[str, Any]:
    schema = flat_schema(parameter.adapter.json_schema())
    # Nobody asks for a negative count or offset, and the call would be refused with the reason.
    if schema.get("minimum") == 0:
        del schema["minimum"]
    default = None if parameter.required else parameter.default(lambda: settings)
    # A model takes a switch to be off, and an offset to be 0, unless it is told otherwise.
    if default:
        schema["default"] = _plain(default)
    # A result gives the next call with its cursor, so that needs no words.
    if parameter.description and parameter.name != "cursor":
        schema["description"] = parameter.description.removesuffix(".")
    return schema


def flat_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Flatten a schema to one level, with no unions but a list of types. Leaving an argument out stands for null."""
    if "$ref" in schema:
        # An object's keys are named in the parameter's description, which takes far fewer tokens.
        return {"type": "object"}
    if "anyOf" in schema:
        options = [flat_schema(option) for option in schema["anyOf"] if option.get("type") != "null"]
        arrays = [option for option in options if option.get("type") == "array"]
        if arrays or len(options) == 1:
            return flat_schema({key: value for key, value in schema.items() if key != "anyOf"}) | (arrays or options)[0]
        types = list(dict.fromkeys(option["type"] for option in options))
        return {"type": types[0] if len(types) == 1 else types}
    flat = {key: _plain(schema[key]) for key in _KEPT if key in schema}
    if "const" in schema:
        flat["enum"] = [schema["const"]]
    if items := schema.get("items") or schema.get("prefixItems", [None])[0]:
        flat["items"] = flat_schema(items)
    return flat


def _plain(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
