"""Mending what OCR misreads in shell commands. In many terminal fonts l is 1, and o is 0."""

import re

_AS_LETTERS = str.maketrans("1I0", "llo")
# Common programs with those letters in their names. A name is changed only into one of these.
_PROGRAM_NAMES = (
    "cal cargo chmod chown clear cls code curl del docker echo export false file go gradle helm history journalctl "
    "kill kubectl less ll ln locate login logout ls lsblk lsof more mount nano nl node open openssl perl pkill poetry "
    "python python3 sleep sort source sqlite3 sudo systemctl tail tclsh top touch ulimit unlink whoami"
)
_PROGRAMS = frozenset(_PROGRAM_NAMES.split())
# These take -l and have no -1.
_WITHOUT_DASH_ONE = frozenset(("wc", "sudo", "unzip", "crontab", "fdisk", "dpkg", "netstat", "ss", "bash", "ruff"))
_SIMPLE_COMMAND = re.compile(r"""(?:"[^"]*"|'[^']*'|[^|;&"'])+""")
_SHORT_OPTIONS = re.compile(r"""("[^"]*"|'[^']*')|(?<=\s)-[A-Za-z]*1[A-Za-z]*(?!\S)""")


def mend_command(command: str) -> str:
    """Return a command with the digits that stand for letters put right, where the program shows that they do."""
    return _SIMPLE_COMMAND.sub(lambda found: _mend_simple_command(found[0]), command)


def _mend_simple_command(command: str) -> str:
    if not command.split():
        return command
    as_read = command.split()[0]
    program = as_read.translate(_AS_LETTERS) if not as_read.isdigit() else as_read
    if program not in _PROGRAMS:
        program = as_read
    # `ls -1` is a command too. But where the l of ls was read as 1, so was the l of its option.
    if program in _WITHOUT_DASH_ONE or (program == "ls" and as_read == "1s"):
        command = _SHORT_OPTIONS.sub(lambda found: found[1] or found[0].replace("1", "l"), command)
    return command.replace(as_read, program, 1)
