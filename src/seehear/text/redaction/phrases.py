"""Secrets that have no name, and are known by their place: in a command, an address or a statement."""

import re
from collections.abc import Iterator

from seehear.text.redaction.logins import find_entered_secrets
from seehear.text.redaction.prefilter import PrefilteredPattern
from seehear.text.redaction.sentences import find_mentioned_secrets
from seehear.text.redaction.tables import find_listed_secrets
from seehear.text.redaction.values import JUDGED_CHARS, TextSpan, is_placeholder, looks_random, match_quoted

_GAP = r"""(?:[ \t=]++|["'], ?(?=["']))"""
_MAYBE_GAP = rf"{_GAP}?"
# Each program, and the option that takes its password. A `user` option takes "name:password".
_PASSWORD_OPTIONS = {
    r"mysqladmin": r"-p(?=[^\s\"'])|password ",
    r"mysql\w*|mariadb[\w-]*|7z[ar]?|(?:un)?rar": r"-p(?=[^\s\"']|[\"'][^,\]])",
    r"sshpass|mongo(?:sh|dump|restore|export|import)?|twine|xfreerdp": rf"-p{_MAYBE_GAP}",
    r"(?:docker|podman|buildah|nerdctl|skopeo|oras|registry|az|oc|cf)[\"', ]{1,4}login": rf"-p{_MAYBE_GAP}",
    r"(?:redis|valkey)-cli": rf"-a{_GAP}",
    r"sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|(?:un)?zip": rf"-P{_MAYBE_GAP}",
    r"ldap(?:search|add|modify|delete|passwd|whoami)": rf"-w{_GAP}",
    r"ssh-keygen": rf"-[NP]{_GAP}",
    r"openssl": rf"-k{_GAP}",
    r"gh secret set": rf"(?:-b|--body){_GAP}",
    r"htpasswd": r"-[A-Za-z]*b[A-Za-z]* (?:-\w+ )*(?:\S*[./]\S* )?\S+ ",
    r"curl": rf"(?P<user>-[A-Za-z]{{0,4}}[uU]{_MAYBE_GAP}|--(?:proxy-)?user{_GAP})|(?:-b|--cookie){_GAP}(?=\S*=)",
    r"https?(?= )": rf"(?P<user>-a{_GAP})",
    r"smbclient": rf"(?P<user>-U{_MAYBE_GAP})",
}
_PROGRAM = PrefilteredPattern(
    r"(?<![\w-])(?:" + "|".join(f"({names})" for names in _PASSWORD_OPTIONS) + r")(?![\w:/-])", re.ASCII
)
_OPTIONS = [re.compile(rf"""(?<=[\s"'])(?:{option})""") for option in _PASSWORD_OPTIONS.values()]
_ARGUMENTS = re.compile(r"(?:\\\r?\n|(?! (?:&&|\|\|?|ssh|scp|rsync) )[^\n])*+")
_MAX_COMMAND_CHARS = 1000
_SHELL_WORD = re.compile(r"(?:\\.|\S)++")
_IN_LIST = re.compile(r"""(?:\\.|[^"\n])++(?=")|[^'\n]++(?=')""")

# Each ends where the secret starts.
_LEADS = PrefilteredPattern(
    r"(?i:IDENTIFIED(?: WITH \w{1,40})? BY|PASSWORD(?: is:?)?|ConvertTo-SecureString(?: -String)?) (?=[\"'])"
    r"|(?<![^\s])(?:requirepass|masterauth) |login \S{1,80}+\s{1,20}+password |-pass(?:in|out|word)? pass:"
    r"|(?:auth=|Auth)\([\w\"'.@-]{1,80}+, ?(?=[\"'])"
    r"|echo (?:-n )?(?=\S{1,200}+ ?\| ?(?:sudo -\w?S|chpasswd|passwd|[^\n|]{1,120}--(?:password-stdin|with-token)))"
)
# Each has the secret as its group.
_PHRASES = [
    re.compile(phrase)
    for phrase in (
        r"""://[^\s:/]{0,100}+:(?!\d{1,5}(?:[/?#,;)]|["'][,\s]))((?:(?!://)\S){1,200})@[\w\[$]""",
        r"(?<![^\s\"'=])\w{1,40}+:(\S{1,200})@tcp\(",
        r"Bearer +((?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,})",
        r"(?:密码|密碼|口令|密钥|密鑰|秘钥|令牌)[\"'*]{0,2} ?(?:[:：=]|是|为|為|(?<= )(?=\w[!-~]{0,40}\d))[:： ]{0,3}+"
        r"[\"'“`]?+([!#-&(-_a-~][!-~]{3,})",
        r"(?:sqlplus|sqlldr|expdp|impdp|rman target) (?:-\w+ ){0,4}+[\w$#]{1,40}+/([^\s@]++)",
        # A line of .pgpass
        r"(?m)(?<![\w:.*-])[\w.*-]{1,200}+:(?:[56]\d{3}|\*):[\w*-]++:[\w*@.-]++:(\S++)\r?$",
    )
]
_TOKEN_AS_USER = re.compile(r"://([\w-]{16,200}+)(?::|:x-oauth-basic)?@")


def find_placed_secrets(text: str) -> Iterator[tuple[int, TextSpan]]:
    """Yield where each secret is announced, and its own place."""
    finders = (_find_in_commands, _find_in_phrases, find_mentioned_secrets, find_entered_secrets, find_listed_secrets)
    for anchor, (start, end) in (found for find in finders for found in find(text)):
        if not is_placeholder(text[start : min(end, start + JUDGED_CHARS)]):
            yield anchor, (start, end)


def _find_in_commands(text: str) -> Iterator[tuple[int, TextSpan]]:
    searched_until = [0] * len(_OPTIONS)
    for program in _PROGRAM.finditer(text):
        kind = (program.lastindex or 1) - 1
        arguments = _ARGUMENTS.match(text, program.end(), program.end() + _MAX_COMMAND_CHARS)
        end = arguments.end() if arguments else program.end()
        position = max(program.end(), searched_until[kind] - 20)
        while option := _OPTIONS[kind].search(text, position, end):
            start, position = _read_argument(text, option.end(), in_list=text[option.start() - 1] in "\"'")
            if option.lastgroup != "user":
                yield program.start(), (start, position)
            elif separator := re.compile("[:%]").search(text, start, position):
                # An API's key often goes in the user's place, with no password.
                yield (
                    program.start(),
                    (separator.end(), position) if separator.end() < position else (start, position - 1),
                )
        searched_until[kind] = max(end, position + 20)


def _find_in_phrases(text: str) -> Iterator[tuple[int, TextSpan]]:
    position = 0
    search = _LEADS.prepare_search(text)
    while lead := search(position):
        start, position = _read_argument(text, lead.end())
        # In `"Wrong password " + reason + "!"`, the quote closes a string.
        if start == lead.end() or not text.startswith((" ", ", "), start):
            yield lead.start(), (start, position)
    for phrase in _PHRASES:
        for found in phrase.finditer(text):
            start, end = found.span(1)
            yield found.start(), (start, start + len(text[start:end].rstrip("\"'`")) if found.end() == end else end)
    for found in _TOKEN_AS_USER.finditer(text):
        if looks_random(found[1]):
            yield found.start(), found.span(1)


def _read_argument(text: str, position: int, *, in_list: bool = False) -> TextSpan:
    """Return the place of the argument at `position`. `in_list` means that it shares its quotes with its option."""
    if quoted := match_quoted(text, position):
        return quoted
    word = (in_list and _IN_LIST.match(text, position, position + JUDGED_CHARS)) or _SHELL_WORD.match(text, position)
    return word.span() if word else (position, position)
