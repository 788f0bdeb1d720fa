"""Telling a shell's prompt from the command that was typed at it."""

import re
from collections.abc import Iterable

_ENVIRONMENT = r"(?:\([\w.-]+\) ?)?"
_UNMISTAKABLE = re.compile(
    _ENVIRONMENT + r"(?:(?:PS ?)?[A-Z]:\\[^>]*>|PS [/~][^>]*>"  # PowerShell and cmd
    r"|\[?[\w.-]+@[\w.-]+[: ][^$#%]{0,120}[$#%](?!\d)"  # bash and zsh
    r"|[\w.-]+:[^\s$]+ [\w.-]+\$(?= |$)"  # bash on macOS
    r"|(?:[➜→] +)?\S+ git:\(\S+\)(?: [✗×xX])?(?= |$)"  # Oh My Zsh, in a repository
    r"|(?:[~/][^\s$]* ?|(?:ba|z)?sh-[\d.]+)?\$(?= [^\d]|$)"
    r"|(?:❯|➜ +\S+|>>>|(?:mysql|sqlite)>)(?= |$))"
)
_EMBEDDED = re.compile(r"[\w.-]+@[\w.-]+:[~/][^$#%\s]*[$#%] +\S|PS [A-Z]:\\[^>]*> *\S")
# These also start headings, quotations and comments.
_DOUBTFUL = re.compile(_ENVIRONMENT + r"(?:[~/]\S* ?|(?:ba|z)?sh-[\d.]+)?[#%>›»](?= |$)")


class Prompts:
    """The prompts of one recording. A doubtful one counts once it has been seen waiting, with nothing after it."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._waiting = {line for line in map(str.strip, lines) if _DOUBTFUL.fullmatch(line)}

    def strip_prompt(self, line: str) -> str | None:
        """Return what follows the prompt, or None for a line that has no prompt."""
        line = line.lstrip()
        found = _UNMISTAKABLE.match(line)
        if not found and (doubtful := _DOUBTFUL.match(line)) and doubtful[0] in self._waiting:
            found = doubtful
        return line[found.end() :].strip() if found else None


def holds_command(text: str) -> bool:
    """Return whether a prompt and its command stand somewhere inside other text."""
    return _EMBEDDED.search(text) is not None
