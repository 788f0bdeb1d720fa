"""The keys of each operation's `.data`, read from its TypedDicts."""

import inspect
from collections.abc import Iterator
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from typing_extensions import is_typeddict

from seehear.operations import Operation

Shape = dict[str, "Shape"]
"""Keys, each with the keys inside it. A list's key ends in `[]`."""


def read_shape(operation: Operation) -> Shape:
    (data_type,) = get_args(inspect.signature(operation.function, eval_str=True).return_annotation)
    return _read_keys(data_type)


def format_shape(shape: Shape) -> list[str]:
    """Write each key as `sheet`, `source{width, height}` or `frames[{time, path}]`."""
    return [_format_key(key, inner) for key, inner in shape.items()]


def list_paths(shape: Shape) -> Iterator[str]:
    """Yield every key as a path, such as `frames[].time`."""
    for key, inner in shape.items():
        yield key
        yield from (f"{key}.{path}" for path in list_paths(inner))


def _read_keys(annotation: Any, outer: tuple[Any, ...] = ()) -> Shape:
    """Read the keys of a type. One that holds itself, and so is among the `outer` types, is listed once."""
    shape: Shape = {}
    for option in _split_union(annotation):
        if is_typeddict(option) and option not in outer:
            for key, value in get_type_hints(option).items():
                items = [get_args(each)[0] for each in _split_union(value) if get_origin(each) is list]
                inner = _read_keys(items[0] if items else value, (*outer, option))
                shape.setdefault(f"{key}[]" if items else key, {}).update(inner)
    return shape


def _split_union(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _format_key(key: str, inner: Shape) -> str:
    if not inner:
        return key
    body = "{" + ", ".join(format_shape(inner)) + "}"
    return f"{key[:-2]}[{body}]" if key.endswith("[]") else key + body
