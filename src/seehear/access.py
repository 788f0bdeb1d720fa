"""Which of the things that seehear has captured an agent may list and open.

Each capture, watch, recording and live session is one folder. What holds for that folder holds for a link into it, for
all that is cached of its files, and for their entries in the library. `locations.resolve_path` checks every path that a
caller names, and whatever lists folders or media passes them through `keep_accessible`.
"""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.files import write_atomically
from seehear.regions import Region, WholeDesktop, lies_within, parse_region
from seehear.settings import Settings, data_dir
from seehear.store.cache_folders import media_root
from seehear.store.identity import list_places

T = TypeVar("T")

_HANDED_OVER = "handed-over"
_BOUNDS = "bounds.json"
_CACHE = "cache"


def _judge_screen(folder: Path, settings: Settings) -> str:
    if not settings.screen_enabled:
        return "The user has not allowed agents to see the screen (`seehear config set screen_enabled true` does)."
    ceiling = parse_region(settings.screen_region, settings.screen_process)
    bounds: list[Region] = [WholeDesktop()]
    # Those of the browser and of earlier releases have no such file, and may show anything.
    with tolerate(OSError, ValueError, TypeError, SeehearError):
        bounds = [parse_region(*region) for region in json.loads((folder / _BOUNDS).read_bytes())]
    if any(lies_within(region, ceiling) for region in bounds):
        return ""
    return "It may show more than the region that the user now lets agents see."


def _judge_live(_: Path, settings: Settings) -> str:
    refusal = "The user has not allowed agents to listen (`seehear config set live_enabled true` does)."
    return "" if settings.live_enabled else refusal


_JUDGES: dict[str, Callable[[Path, Settings], str]] = {
    "captures": _judge_screen,
    "live": _judge_live,
    "recordings": _judge_screen,
    "watches": _judge_screen,
}
"""The data folders that need consent, each with what tells why an agent may not have a folder in it, if it may not."""


def live_root() -> Path:
    return data_dir().resolve() / "live"


def require_access(path: Path) -> None:
    if current_call().caller.is_agent and (refusal := _Roots().explain_refusal(path)):
        raise SeehearError(ErrorCode.WITHHELD, refusal)


def keep_accessible(items: Iterable[T], path_of: Callable[[T], Path | str]) -> list[T]:
    if not current_call().caller.is_agent:
        return list(items)
    roots = _Roots()
    return [item for item in items if not roots.explain_refusal(path_of(item))]


def describe_listing() -> str:
    """Return the line that tells an agent why a list of what was captured may lack something."""
    note = "\nOnly what the user lets agents see, or has handed over, is listed."
    return note if current_call().caller.is_agent else ""


def record_bounds(folder: Path, region: str) -> None:
    """Note the regions beyond which a new capture shows nothing: the one asked for, and an agent's ceiling."""
    call = current_call()
    default = (call.settings.screen_region, call.settings.screen_process)
    bounds = [default if region == default[0] else (region, "")]
    bounds += [default] if call.caller.is_agent else []
    write_atomically(folder / _BOUNDS, json.dumps(bounds), private=True)


def find_captured(name: str, path: Path) -> Path:
    """Return the folder of the capture, watch or recording that holds `path`, or that has the id `name`."""
    roots = _Roots()
    for place in (path, *(root / name for root in roots.captured.values())):
        if (found := roots.locate(place)) and found[0] in _JUDGES and found[1].is_dir():
            return found[1]
    raise UsageError(ErrorCode.UNKNOWN_RECORDING, f"{name!r} is not the id or path of anything that seehear captured.")


def is_handed_over(folder: Path) -> bool:
    return (folder / _HANDED_OVER).exists()


def set_handed_over(folder: Path, wanted: bool) -> None:
    """Open a folder to agents whatever the settings say, or leave it to the settings again."""
    if wanted:
        (folder / _HANDED_OVER).touch(mode=0o600)
    else:
        (folder / _HANDED_OVER).unlink(missing_ok=True)


class _Roots:
    """The folders that hold what was captured, and the cache, as they really lie."""

    def __init__(self) -> None:
        self.captured = {kind: Path(os.path.realpath(data_dir() / kind)) for kind in _JUDGES}
        self._all = self.captured | {_CACHE: Path(os.path.realpath(media_root()))}

    def explain_refusal(self, path: Path | str) -> str:
        match self.locate(path):
            case kind, folder if kind == _CACHE:
                return self._explain_cached(folder.name)
            case kind, folder if not is_handed_over(folder):
                if reason := _JUDGES[kind](folder, current_call().settings):
                    command = f"`seehear screen hand-over {folder.name}`"
                    return f"{folder.name} is withheld. {reason} They can hand over just this one with {command}."
        return ""

    def locate(self, path: Path | str) -> tuple[str, Path] | None:
        """Return the kind of the root in which a path lies, and the entry of that root."""
        real = os.path.realpath(path)
        for kind, root in self._all.items():
            # Most paths are ruled out by their text. A file system may ignore case, or show one folder in two places.
            if f"{os.sep}{root.name}{os.sep}".casefold() in real.casefold():
                for entry in (Path(real), *Path(real).parents):
                    with tolerate(OSError):
                        if entry.parent == root or entry.parent.samefile(root):
                            return kind, entry
        return None

    def _explain_cached(self, key: str) -> str:
        """Judge what is cached under a capture's id, or under a file's key, as its source is judged."""
        places = [place for root in self.captured.values() if (place := root / key).exists()]
        with tolerate(SeehearError):
            places += [Path(place) for place, keys in list_places(key).items() if key in keys]
        refusals = {place: self.explain_refusal(place) for place in places if place.parent.name != key}
        # A copy that the user made elsewhere has the same key, and is as open as any file of theirs.
        if any(not refusal and place.exists() for place, refusal in refusals.items()):
            return ""
        return max(refusals.values(), default="")
