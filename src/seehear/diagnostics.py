"""Logging to stderr, with a debug line for every error that is swallowed."""

import logging
import sys
from types import TracebackType

_PACKAGE = logging.getLogger("seehear")
_is_verbose = False


def start_logging() -> None:
    """Send log lines to stderr, unless logging is already set up."""
    logging.basicConfig(level=logging.WARNING, format="seehear: %(message)s")


def set_verbose(verbose: bool) -> None:
    """Show or hide seehear's debug lines. Those of libraries stay hidden, since they may hold keys and cookies."""
    global _is_verbose
    if verbose:
        start_logging()
    # A level that a Python caller has set for itself stays.
    if verbose != _is_verbose:
        _PACKAGE.setLevel(logging.DEBUG if verbose else logging.NOTSET)
        _is_verbose = verbose


class tolerate:  # noqa: N801 - it reads as a function, like contextlib.suppress
    """Swallow the given errors, as `contextlib.suppress` does, and log each with the place where it was met."""

    def __init__(self, *errors: type[BaseException]) -> None:
        self._errors = errors

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> bool:
        if not isinstance(error, self._errors):
            return False
        caller = sys._getframe(1)
        module = caller.f_globals["__name__"]
        logging.getLogger(module).debug(
            "%s.%s went on after %s: %.300s", module, caller.f_code.co_name, type(error).__name__, error
        )
        return True
