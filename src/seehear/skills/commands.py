"""Telling when a shell command goes on in the next line."""

import re

# What bash, zsh, PowerShell, cmd, Python and MySQL show in place of their prompt. Output may start so too.
_SECOND_PROMPT = re.compile(r"\s*(?:(?:(?:[a-z]+ )*[a-z]+|[>-])?>|More\?|\.\.\.)(?: |$)")
_HEREDOC = re.compile(r"""(?<!<)<<-?\s*(['"]?)([A-Za-z_]\w*)\1""")
_HEREDOC_BODY = re.compile(_HEREDOC.pattern + r"(.*)\n(?:.*\n)*?\s*\2$", re.MULTILINE)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*""", re.DOTALL)
_OPEN_END = re.compile(r"(?:\s[\\`^]|\||&&)$")
_BLOCK_START = re.compile(
    r"[({]|(?:^|[;&|]|\b(?:do|then|else)\b)\s*(?:if|for|while|until|case)\b(?!.*:$)", re.MULTILINE
)
_BLOCK_END = re.compile(r"[)}]|(?:^|;)\s*(?:fi|done|esac)\b", re.MULTILINE)


def is_unfinished(command: str) -> bool:
    """Return whether a command surely goes on: it ends in a joining sign, or its here-document has not ended."""
    rest = _HEREDOC_BODY.sub(r"\3", command)
    return bool(_OPEN_END.search(rest) or _HEREDOC.search(rest))


def read_continuation(command: str, line: str) -> str | None:
    """Return what the line under a command adds to it, or None if it is no part of the command."""
    may_go_on = is_unfinished(command) or is_open(command) or command.endswith("\\") or line.startswith("... ")
    if may_go_on and (found := _SECOND_PROMPT.match(line)):
        return line[found.end() :]
    # What is pasted has no prompts.
    return line if is_unfinished(command) else None


def is_open(command: str) -> bool:
    """Return whether a quotation, a bracket or a block is still open."""
    rest = _QUOTED.sub("", _HEREDOC_BODY.sub(r"\3", command))
    return bool(set(rest) & set("'\"")) or len(_BLOCK_START.findall(rest)) > len(_BLOCK_END.findall(rest))
