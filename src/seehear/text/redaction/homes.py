"""Home folders, whose paths give away the user's name."""

import re
from functools import lru_cache

_HOME_OF_PATH = re.compile(r"(?:/home|/Users|[A-Za-z]:[\\/]Users)[\\/][^\\/]+")


def home_of(path: str) -> str | None:
    """Return the home folder that holds a path from any machine, if it looks as if one does."""
    found = _HOME_OF_PATH.match(path)
    return found[0] if found else None


@lru_cache(maxsize=64)
def compile_homes(*homes: str) -> re.Pattern[str]:
    """Return a pattern for these folders in every spelling."""
    spellings = []
    for home in sorted(homes, key=len, reverse=True):
        if parts := [re.escape(part) for part in re.split(r"[\\/]+", home) if part]:
            if parts[0].endswith(":"):
                # Windows ignores case, JSON doubles its backslashes, and Git Bash and WSL write /c/Users.
                drive = f"(?:{parts[0]}|(?:/mnt)?/{parts[0][0]})"
                spellings.append("(?i:" + r"[\\/]++".join([drive, *parts[1:]]) + ")")
            else:
                spellings.append("/" + "/".join(parts))
    starts_a_path = r"(?:(?<![\w.~-])|(?<=\\[nrt]))"
    return re.compile(rf"{starts_a_path}(?:{'|'.join(spellings) or '(?!)'})(?![\w-]|\.\w)", re.ASCII)
