"""An operation's parameters, read from its signature and docstring."""

import inspect
import json
import re
import types
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BeforeValidator, ConfigDict, TypeAdapter, ValidationError
from typing_extensions import is_typeddict

from seehear.errors import ErrorCode, UsageError
from seehear.settings import Settings


@dataclass(frozen=True)
class _FromSetting:
    names: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<setting {self.names[0]}>"


def from_setting(*names: str) -> Any:
    """Declare a default that a setting gives. Of several, the first that is on or not empty counts."""
    return _FromSetting(names)


class NotOverMcp:
    """In `Annotated`: a parameter for the command line and Python only."""


def _split_at_commas(items: Any) -> Any:
    if not isinstance(items, list | tuple):
        return items
    parts = []
    for item in items:
        parts += re.findall(r"""[^\s,，\[\]"']+""", item) if isinstance(item, str) else [item]
    return parts


CommaSeparated = BeforeValidator(_split_at_commas)
"""In `Annotated`: a list that may also be written `a,b`."""


def _split_terms(items: Sequence[object]) -> list[str]:
    terms = (term.strip(" []\"'") for item in items for term in re.split(r"[,，、;；\n]", str(item)))
    return [term for term in terms if term]


TermList = Annotated[list[str], BeforeValidator(_split_terms)]
"""Names and jargon. They are parted at commas alone, since a name may hold a space."""


def _join_numbers(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


BoxText = Annotated[str | None, BeforeValidator(_join_numbers)]
"""`x,y,w,h`, which may also be given as a list of four numbers."""


def _unwrap(annotation: Any) -> Iterator[Any]:
    """Yield the annotation and everything that `Annotated` and unions wrap in it."""
    yield annotation
    if get_origin(annotation) in (Annotated, Union, types.UnionType):
        for inner in get_args(annotation):
            yield from _unwrap(inner)


@dataclass(frozen=True)
class Parameter:
    python_name: str
    annotation: Any
    declared_default: Any
    description: str

    @property
    def name(self) -> str:
        """The name outside Python, where `from` needs no underscore."""
        return self.python_name.rstrip("_")

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def required(self) -> bool:
        return self.declared_default is inspect.Parameter.empty

    @property
    def settings(self) -> tuple[str, ...]:
        return self.declared_default.names if isinstance(self.declared_default, _FromSetting) else ()

    @property
    def over_mcp(self) -> bool:
        return not any(part is NotOverMcp for part in _unwrap(self.annotation))

    @property
    def is_switch(self) -> bool:
        return any(part is bool for part in _unwrap(self.annotation))

    @property
    def is_list(self) -> bool:
        return any(get_origin(part) in (list, tuple) for part in _unwrap(self.annotation))

    @property
    def holds_objects(self) -> bool:
        """Whether it is a mapping or a list of them, which may also be given as JSON text."""
        parts = [*_unwrap(self.annotation), *self._item_types]
        return any(get_origin(part) is dict for part in parts) or any(map(is_typeddict, self._item_types))

    @property
    def _item_types(self) -> list[Any]:
        lists = [part for part in _unwrap(self.annotation) if get_origin(part) is list]
        return [inner for part in lists for inner in _unwrap(get_args(part)[0])]

    @property
    def choices(self) -> tuple[Any, ...]:
        parts = list(_unwrap(self.annotation))
        parts += [item for part in parts if get_origin(part) is list for item in get_args(part)]
        return tuple(choice for part in parts if get_origin(part) is Literal for choice in get_args(part))

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation, config=ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True))

    def default(self, settings: Callable[[], Settings]) -> Any:
        if not self.settings:
            return self.declared_default
        values = [getattr(settings(), name) for name in self.settings]
        return next(filter(None, values), values[0])

    def validate(self, value: Any) -> Any:
        """Return the value as the declared type, or raise `bad_argument`. One item stands for a list of one."""
        if self.is_list and not isinstance(value, list | tuple):
            value = [value]
        if self.holds_objects:
            value = self._parse_json(value)
        try:
            return self.adapter.validate_python(value)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].replace("Input should", "It should").replace(" after validation", "")
            place = "".join(f"[{step!r}]" for step in problem["loc"][:2]) if self.holds_objects else ""
            verdict = "is missing from" if problem["type"] == "missing" and place else "cannot be"
            raise UsageError(
                ErrorCode.BAD_ARGUMENT, f"{self.name}{place} {verdict} {problem['input']!r:.200}. {reason}."
            ) from None

    def _parse_json(self, value: Any) -> Any:
        """Parse what is given as text. In a list, a text may hold one item or several."""
        if isinstance(value, list | tuple):
            parsed = map(self._parse_json, value)
            return [item for each in parsed for item in (each if isinstance(each, list) else [each])]
        if str in self._item_types and not re.match(r'\s*(\{|\[\s*["{\]])', str(value)):
            return value
        try:
            return json.loads(value, strict=False) if isinstance(value, str) else value
        except (ValueError, RecursionError) as error:
            raise UsageError(ErrorCode.BAD_ARGUMENT, f"{self.name} is not JSON: {error}.") from None


def read_parameters(function: Callable[..., Any], descriptions: dict[str, str]) -> list[Parameter]:
    return [
        Parameter(name, declared.annotation, declared.default, descriptions.get(name, ""))
        for name, declared in inspect.signature(function, eval_str=True).parameters.items()
    ]
