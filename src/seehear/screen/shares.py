"""The restore tokens of Wayland shares, with which the user is asked only once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.settings import data_dir
from seehear.store.locks import named_lock

_LOCK = "screen-shares"


@contextmanager
def lend_restore_tokens(window: str = "") -> Iterator[list[str]]:
    """Lend the tokens of a named window, or else of the monitors, and keep the list as it is left.

    A token works once and is replaced by its use, so only one process has them at a time.
    """
    adapter = TypeAdapter(dict[str, list[str]])
    with named_lock(_LOCK):
        shares: dict[str, list[str]] = {}
        with tolerate(FileNotFoundError, ValidationError):
            shares = adapter.validate_json(_shares_path().read_bytes())
        key = f"window:{window}" if window else "monitors"
        tokens = shares.pop(key, [])
        try:
            yield tokens
        finally:
            if kept := list(filter(None, tokens)):
                shares[key] = kept
            write_atomically(_shares_path(), adapter.dump_json(shares), private=True)


def forget_shares() -> None:
    with named_lock(_LOCK):
        _shares_path().unlink(missing_ok=True)


def _shares_path() -> Path:
    return data_dir() / "screen-shares.json"
