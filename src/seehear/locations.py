"""Paths as people and models give them."""

import os
import re
import stat
import unicodedata
from pathlib import Path

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError

Location = str | os.PathLike[str]

_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_QUOTE_PAIRS = ('""', "''", "“”", "‘’")


def strip_quotes(location: Location) -> str:
    """Return the location without the quotes and spaces that copying adds, as Windows' "Copy as path" does."""
    text = os.fspath(location).strip().lstrip("\u202a")
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in _QUOTE_PAIRS else text


def is_url(location: Location) -> bool:
    return bool(_URL.match(strip_quotes(location)))


def resolve_path(location: Location) -> Path:
    """Return an absolute path, which need not exist. A relative one starts at the caller's directory.

    An agent is refused one that leads to a capture or recording which it may not have.
    """
    text = strip_quotes(location)
    if not text or "\0" in text:
        raise UsageError(ErrorCode.BAD_PATH, f"{os.fspath(location)!r} is not a path.")
    base = Path(current_call().caller.cwd or Path.cwd())
    # A name that really holds quotes or a tilde wins over its tidied reading.
    if os.path.lexists(literal := base / location):
        return _normalise(literal)
    if text.lower().startswith("file:"):
        return _normalise(_from_file_url(text))
    return _normalise(base / os.path.expanduser(text))  # noqa: PTH111 - Path.expanduser raises for "~name"


def current_project() -> Path:
    """Return the repository that the caller works in, or else its folder."""
    folder = Path(os.path.realpath(current_call().caller.cwd or Path.cwd()))
    repositories = (each for each in (folder, *folder.parents) if (each / ".git").exists() and not _holds_home(each))
    return next(repositories, folder)


def is_in_project(folder: Path, project: Path) -> bool:
    if not folder.is_relative_to(project) or _holds_home(project):
        return folder == project
    # A repository inside the folder is a project of its own. A worktree's `.git` is a file.
    between = (folder, *folder.parents)[: len(folder.parts) - len(project.parts)]
    return not any(os.path.isdir(each / ".git") for each in between)  # noqa: PTH112 - Path.is_dir may raise


def _holds_home(folder: Path) -> bool:
    """Tell whether a folder is so high up that every project lies inside it."""
    return folder == folder.parent or Path(os.path.realpath(Path.home())).is_relative_to(folder)


def _normalise(path: Path) -> Path:
    from seehear.access import require_access

    # Links keep their own name and folder, since sidecar subtitles sit beside the link.
    # Path.resolve raises on a loop of links before Python 3.13.
    path = Path(os.path.realpath(path.parent), path.name) if path.name != ".." else Path(os.path.realpath(path))
    require_access(path)
    return path


def _from_file_url(url: str) -> Path:
    from urllib.request import url2pathname

    # People put file:// before a path as it stands, with its drive letter, "#" and "%".
    rest = re.sub(r"^file:(?://(?:localhost)?(?=/)|//(?=[a-z]:))?", "", url, flags=re.IGNORECASE)
    readings = [Path(url2pathname(rest)), Path(re.sub(r"^/(?=[A-Za-z]:)", "", rest))]
    return next(filter(os.path.lexists, readings), Path(url2pathname(re.split(r"[#?]", rest)[0])))


def existing_file(location: Location) -> Path:
    """Return the path of a regular file that holds something, or raise an error that says why it is none."""
    path = resolve_path(location)
    if not os.path.lexists(path):
        path = _find_look_alike(path) or path
    try:
        facts = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        given = strip_quotes(location)
        relative = not Path(given).is_absolute() and not given.lower().startswith(("~", "file:"))
        hint = " That is where the relative path leads; give an absolute one." if relative else ""
        raise SeehearError(ErrorCode.NOT_FOUND, f"File not found: {path}.{hint}") from None
    if stat.S_ISDIR(facts.st_mode):
        raise SeehearError(ErrorCode.NOT_A_FILE, f"{path} is a folder. Name a file inside it.")
    if not stat.S_ISREG(facts.st_mode):
        raise SeehearError(
            ErrorCode.NOT_A_FILE, f"{path} is a pipe or a device, not a regular file. Save it to a file first."
        )
    if facts.st_size == 0:
        raise SeehearError(ErrorCode.EMPTY_FILE, f"{path} is empty (0 bytes).")
    return path


def _find_look_alike(path: Path) -> Path | None:
    """Find the one file whose name reads the same. macOS puts a narrow space before "PM", which nobody types."""
    name = unicodedata.normalize("NFKC", path.name)
    try:
        alike = [other for other in path.parent.iterdir() if unicodedata.normalize("NFKC", other.name) == name]
    except OSError:
        return None
    return _normalise(alike[0]) if len(alike) == 1 else None
