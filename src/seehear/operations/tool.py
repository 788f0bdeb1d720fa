"""Operations, and the tools that hold them."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar, cast

from docstring_parser import Docstring, DocstringStyle, parse

from seehear.context import Call, calling, current_call
from seehear.diagnostics import set_verbose, tolerate
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.files import NO_ROOM
from seehear.operations.parameters import Parameter, read_parameters
from seehear.operations.startup import prepare_home
from seehear.result import Result
from seehear.settings import Settings
from seehear.store.cache_folders import leasing_folders
from seehear.store.database import reading_on_any_disk

P = ParamSpec("P")
R = TypeVar("R", bound=Result)
Offered = bool | Callable[[Settings], bool]

DECLARED: dict[str, "Tool"] = {}


@dataclass(frozen=True)
class Effects:
    """What a tool may do, which hosts read to decide whether to ask the user first. The defaults assume the worst.

    Attributes:
        read_only: It changes nothing of the user's. Storing what it has read does not count.
        destructive: It may overwrite or delete something of the user's.
        open_world: It may reach beyond the files that it is given: a site, an endpoint, a model's hub or the screen.
    """

    read_only: bool = False
    destructive: bool = True
    open_world: bool = True


READS_LOCALLY = Effects(read_only=True, destructive=False, open_world=False)
READS_FILES_OR_URLS = Effects(read_only=True, destructive=False)
SHARES = Effects(destructive=False)
"""It hands something on: the caller's words to a site or a model, or media to the agents of every project."""
# Not marked read-only, so that hosts ask before an agent sees the screen. It starts processes and stores pictures.
CAPTURES_SCREEN = Effects(destructive=False)


def unless_screen_is_off(settings: Settings) -> bool:
    """Offer a tool also while the user has not answered, so that an agent can ask them."""
    return settings.screen_enabled is not False


_UNKNOWN = Effects()


@dataclass(frozen=True)
class Operation:
    """One typed function. The first paragraph of its docstring is for models; people get all of it."""

    function: Callable[..., Result]
    command: str
    """Such as `analyze VIDEO_URL QUESTION`, where capitals name positional parameters. Empty for none."""
    only_reads: bool = False
    """It stores nothing that must last, so it can run when the home's disk is full."""

    @cached_property
    def _docstring(self) -> Docstring:
        return parse(inspect.getdoc(self.function) or "", DocstringStyle.GOOGLE)

    @property
    def description(self) -> str:
        return (self._docstring.description or "").strip()

    @property
    def summary(self) -> str:
        return " ".join(self.description.split("\n\n")[0].split())

    @cached_property
    def parameters(self) -> list[Parameter]:
        notes = {item.arg_name: " ".join((item.description or "").split()) for item in self._docstring.params}
        return read_parameters(self.function, notes)

    @property
    def command_words(self) -> list[str]:
        return [word for word in self.command.split() if word.islower()]

    @property
    def positional_names(self) -> list[str]:
        return [word.lower() for word in self.command.split() if word.isupper()]

    def run(self, arguments: Mapping[str, Any]) -> Result:
        """Check the arguments, fill in the defaults and call. None stands for an argument left out."""
        with calling(current_call()) as call, leasing_folders():
            _apply_verbosity(call)
            prepare_home()
            try:
                values = {}
                for parameter in self.parameters:
                    if (value := arguments.get(parameter.name)) is not None:
                        values[parameter.python_name] = parameter.validate(value)
                    elif parameter.required:
                        raise UsageError(
                            ErrorCode.MISSING_ARGUMENT, f"{parameter.name} is required. {parameter.description}"
                        )
                    else:
                        values[parameter.python_name] = parameter.default(lambda: call.settings)
                with reading_on_any_disk() if self.only_reads else nullcontext():
                    return self.function(**values)
            except OSError as error:
                raise _translate_os_error(error) from error


def _apply_verbosity(call: Call) -> None:
    # `config` must run with a broken settings file, in order to repair it.
    with tolerate(SeehearError):
        set_verbose(call.verbose or call.settings.verbose)


def _translate_os_error(error: OSError) -> SeehearError:
    # A failed move names the draft first, and the file that the user knows second.
    path = error.filename2 or error.filename
    subject = f" ({path})" if path else ""
    if error.errno in NO_ROOM:
        return SeehearError(ErrorCode.DISK_FULL, f"The disk is full{subject}. Free some space and call again.")
    cause = f"{error.strerror or error}".rstrip(".。")
    if isinstance(error, PermissionError):
        advice = " If another program has it open, close that and call again." if sys.platform == "win32" else ""
        return SeehearError(ErrorCode.PERMISSION_DENIED, f"{cause}{subject}.{advice}")
    return SeehearError(ErrorCode.IO_ERROR, f"{cause}{subject}.")


class Tool:
    """What a model or a program calls by name: one operation, or several chosen by `action`."""

    def __init__(
        self,
        name: str,
        summary: str = "",
        *,
        offered: Offered = True,
        default_action: str = "",
        effects: Effects = _UNKNOWN,
    ) -> None:
        if name in DECLARED:
            raise ValueError(f"A tool named {name} is already declared.")
        self.effects = effects
        self.name = self.__name__ = name
        self.__doc__ = self._summary = summary
        self.default_action = default_action
        self.operations: dict[str, Operation] = {}
        self._offered = offered
        DECLARED[name] = self

    def action(
        self, name: str, *, command: str, only_reads: bool = False
    ) -> Callable[[Callable[P, R]], Callable[P, R]]:
        """Declare one action of this tool."""

        def declare(function: Callable[P, R]) -> Callable[P, R]:
            self.operations[name] = Operation(function, command, only_reads)
            return function

        return declare

    @property
    def has_actions(self) -> bool:
        return "" not in self.operations

    @property
    def summary(self) -> str:
        return self._summary or self.operations[""].summary

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters of all actions. Where two share a name, the first that describes it speaks for both."""
        merged: dict[str, Parameter] = {}
        for operation in self.operations.values():
            for parameter in operation.parameters:
                if parameter.name not in merged or not merged[parameter.name].description:
                    merged[parameter.name] = parameter
        return merged

    def is_offered(self, settings: Settings) -> bool:
        """Tell whether MCP lists the tool."""
        return self._offered(settings) if callable(self._offered) else self._offered

    def run(self, arguments: Mapping[str, Any]) -> Result:
        given = {name.rstrip("_"): value for name, value in arguments.items()}
        action = str(given.pop("action", None) or self.default_action) if self.has_actions else ""
        operation = self._operation(action)
        own = [parameter.name for parameter in operation.parameters]
        for name, value in given.items():
            if name not in own and not self._is_left_at_default(name, value):
                takes = f"It takes {', '.join(own)}." if own else "It takes none."
                raise UsageError(
                    ErrorCode.UNKNOWN_ARGUMENT, f"{f'{self.name} {action}'.strip()} has no argument {name!r}. {takes}"
                )
        return operation.run(given)

    def __call__(self, action: str | None = None, *args: Any, **kwargs: Any) -> Result:
        operation = self._operation(action or self.default_action)
        return self.run({"action": action, **_name_arguments(operation, args, kwargs)})

    def _operation(self, action: str) -> Operation:
        if action not in self.operations:
            problem = f"has no action {action!r}" if action else "needs an action"
            raise UsageError(
                ErrorCode.BAD_ARGUMENT, f"{self.name} {problem}. Choose from {', '.join(self.operations)}."
            )
        return self.operations[action]

    def _is_left_at_default(self, name: str, value: Any) -> bool:
        # Some models fill in every field of a flat schema, other actions' too.
        parameter = self.parameters.get(name)
        return parameter is not None and value in (None, "", parameter.default(lambda: current_call().settings))


def tool(
    *, command: str = "", offered: Offered = True, effects: Effects = _UNKNOWN, only_reads: bool = False
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Declare a tool with one operation, named after the function."""

    def declare(function: Callable[P, R]) -> Callable[P, R]:
        declared = Tool(function.__name__, offered=offered, effects=effects)
        operation = declared.operations[""] = Operation(function, command, only_reads or effects.read_only)

        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            return cast(R, declared.run(_name_arguments(operation, args, kwargs)))

        return call

    return declare


def _name_arguments(operation: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    names = [parameter.python_name for parameter in operation.parameters]
    if len(args) > len(names):
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"Too many arguments. The call takes {', '.join(names) or 'none'}.")
    if twice := kwargs.keys() & names[: len(args)]:
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"{min(twice)} was given twice.")
    return dict(zip(names, args, strict=False)) | kwargs
