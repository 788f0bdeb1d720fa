"""Telling a secret from what only stands for one: a placeholder, a reference or an expression in code."""

import re

from seehear.text.redaction.names import Secrecy, rate_name

MARK = "[REDACTED]"
JUDGED_CHARS = 300
"""How much of a value is looked at to judge it, which keeps the time linear."""

TextSpan = tuple[int, int]

_QUOTED = re.compile(
    r"[bfru@]?(?:"
    r"""(?>(?P<fence>\"\"\"|''')(?P<long>[\s\S]*?)(?P=fence))"""
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)"|'(?P<single>(?:[^'\\\n]|\\.|'')*+)'"""
    r"""|\\"(?P<escaped>(?:[^"\\\n]|\\(?!"))*+)\\"|`(?P<code>[^`\n]*+)`|“(?P<curly>[^“”\n]*+)”"""
    r"""|"(?P<lines>[^"]{1,8000}+)"(?![^\r\n])"""
    r""")(?=[\s,;)\]}>|&/<\\"'`]|[.:!?](?:\s|\Z)|\.[a-z_A-Z]+\(|[^\x00-\x7f]|\Z)"""
)
_WORDS = r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}(?![a-z])|[_.-])++"
_ONLY_WORDS = re.compile(rf"\(?(?:[A-Z](?=[A-Z][a-z])|_[a-z]\.)?{_WORDS}[A-Z]?[,;:)]{{0,2}}")
_PLACEHOLDER = re.compile(
    rf"""
      \$\{{[\w.]+(?::\?[^}}]*)?\}} | \$?\{{\{{[ .]*[\w$].*\}}\}} | [$\#]?\{{{_WORDS}(?:[(\[].*)?\}} | \{{\w?\}} | <%.*%>
    | \$\((?:[A-Z_]+\)|[a-z][a-z0-9_-]+(?:\ .*|\)|)) | \$(?:env:\w+|[A-Z]+|[A-Z]+_[A-Z0-9_]+|[a-z]+_[a-z_]+|\d)
    | %[A-Z_]+% | %s | %\(\w+\)s | [<\[](?:{_WORDS}|\ )+[>\]] | !(?:Ref|Sub|secret|vault|ENV)\b.*
    | (?:~|\.\.?|/(?:etc|home|mnt|opt|root|run|srv|tmp|usr|var|Users))/[\w./-]*
    | (?:[\w-]{{0,12}}[_-])?(?:[*•]+|[xX]{{3,}}|\.{{3}}|…) | (?i:your[_\ -][a-z_\ -]+)
    | (?i:true|false|yes|no|on|off|none|null|nil|undefined|required|optional|str|string|include|omit|same-origin)
    | (?:\{{[a-z_]{{2}}[\w.!()\[\]]*\}}\W?)++ | \W{{0,3}}
    """,
    re.VERBOSE,
)
_NAMES_A_SECRET = re.compile(r"[A-Z][a-z]+ (?:.* )?(?i:password|token|key|secret)\b(?![\w-])")
_SENTENCE = re.compile(r"(?:The|An?|Optional|If) [a-z']+ .*(?:[.,]|\b(?:to|of|for|the)\b.*)\Z")
_STOP_WORD = re.compile(
    r"(?i:an?|and|are|argument|as|can|cannot|command|empty|expected|expired|flag|for|if|in|incorrect|instead|invalid|is"
    r"|missing|must|not|option|or|parameter|please|should|the|to|too|value|was|when|will|with)[.,]?(?: |\Z)"
)
_INSTRUCTION = re.compile(
    r"\(?(?:[A-Za-z']+ ){0,4}(?:the|an?|your|their|by|from|in|for|to|with|as|at|see|ask|not) [A-Za-z$.`]"
    r"|[(（]?[一-鿿]{2}"
)
# URL-safe Base64 has "-" and "_" too, and is told from a slug by its capitals and digits.
_RANDOM_RUN = re.compile(r"(?<![\w-])(?=[\w-]*[A-Z])(?=[\w-]*[a-z])(?=[\w-]*\d)[\w-]{20,}+|[A-Za-z0-9+/]{12,}+")
_NAME = r"[&$@*]?(?:[a-z_][a-z0-9_]{2,}+(?:[A-Z][a-z]++)*+|" + _WORDS + ")"
_CHAIN = rf"(?:{_NAME}|[a-z]{{1,2}}(?=\.))(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+"
_CALL = re.compile(rf"(?![A-Z][a-z]+\(\d){_CHAIN}!?[(\[<](?:.*?[)\]>](?![^\s.,;:!?)\]}}>(\[])|(?:.*[(\[{{,])?\s*\Z)")
_KNOWN_ROOT = re.compile(r"(?:self|this|cls|os|process\.env|import\.meta|args|opts|options|settings|req)\.\w")
_OTHER_CODE = re.compile(
    r"(?:await|new|not|async|function|lambda|typeof|yield) |[\[{](?:[\s\"'\]}]|\Z)|\((?:[\w, ]*\) ?[=-]>|[\"']|\Z)"
    r"|[&*]?(?i:str|string|bytes|bool|boolean|int|number|any|text|none|null|nil|undefined|true|false|SecretStr)"
    r"(?:\[\])?(?:[,;:)]?(?:\s|\Z)|\)[:,;]|\}\))"
    rf"|{_CHAIN} (?:or|if|as|\+|\|\|?|&&|\?\??|[=!]==?) "
)
_TYPE_NAME = re.compile(r"(?:[A-Z][a-z]+){2,}")
_REFERENCE = re.compile(rf"({_CHAIN})(?=!?(?:[,;)}}\]]*+(?:\s|\Z)|\)))(!?[,;)}}\]]| }}|)")
_NO_WORD = re.compile(r"(?=.*[\d!@#$%^&*])[!-~]{4,}")
_WORD_AND_DIGITS = re.compile(r"[A-Za-z]{3,}\d{2,}|(?!0x)(?=.*[a-z])(?=.*[A-Z]).*\d\D+\d.*")
_OTHER_NAME = re.compile(
    r""".*(?:://|\]\(|\$\{).*|@[a-z].*|%-?\d*[a-z]%.*|!?[-/.~<{\[].*|.*[\\"'`].*|[\w.+-]+@[\w-]+\.[\w.]+|[\w./-]+\.[a-z]{1,5}(?::[\d:]+)?|[\w.]+[(\[=].*"""
    r"|v?[\d.:-]+[.:-]\d+[\w:.+]*|[A-Za-z]+!|[@$#*&%]+[A-Za-z_.{}]+|[A-Za-z][\w.]*_\w+|\d{1,5}[a-z]{0,3}"
)


def match_quoted(text: str, position: int) -> TextSpan | None:
    """Return the inside of the quoted string that starts at `position`, if one does."""
    found = _QUOTED.match(text, position)
    return found.span(found.lastgroup or 0) if found else None


def is_placeholder(value: str) -> bool:
    """Tell whether a value only marks where a secret would go: `$TOKEN`, `<password>`, `****`."""
    return _PLACEHOLDER.fullmatch(value.strip()) is not None


def is_prose(value: str, *, quoted: bool = False, mid_line: bool = True) -> bool:
    """Tell whether what follows a name is a sentence about the secret. A passphrase is words too, so few count."""
    if _NAMES_A_SECRET.match(value):
        return True
    return not quoted and bool(_SENTENCE.match(value) or (mid_line and _STOP_WORD.match(value)))


def is_instruction(value: str) -> bool:
    """Tell whether a value says where the secret is to be had, such as "ask the user"."""
    return _INSTRUCTION.match(value) is not None


def is_code(line: str, name: str, *, in_variable: bool, may_be_yaml: bool) -> bool:
    """Tell whether the rest of a line is an expression that fetches a secret, or its type.

    Args:
        line: What follows the separator, unquoted.
        name: The name that it is given.
        in_variable: Whether it is set as an environment variable, whose value is taken literally.
        may_be_yaml: Whether a colon sets it, so that a lone word such as `my_secret` is a value.
    """
    if _KNOWN_ROOT.match(line):
        return True
    if in_variable:
        return False
    if _CALL.match(line) or _OTHER_CODE.match(line):
        return True
    if not (found := _REFERENCE.match(line)):
        return False
    chain, ending = found.groups()
    last = re.split(r"[.:>]", chain)[-1]
    if last.lstrip("&$@*_").lower() == name.rpartition(".")[2].lstrip("_").lower():
        return True
    if may_be_yaml and ending and _TYPE_NAME.fullmatch(last):
        return True
    names_secret = rate_name(last) > Secrecy.NONE and not any(map(str.isdigit, last))
    if chain[0] == "$" or last != chain:
        return bool(ending) or (names_secret and (chain[0] == "$" or not may_be_yaml))
    return names_secret and bool(ending or (not may_be_yaml and "_" in last))


def is_secret_enough(value: str, secrecy: Secrecy, *, is_literal: bool) -> bool:
    """Tell whether a value is what a name of this secrecy takes. `is_literal` means that it cannot be code."""
    if secrecy == Secrecy.SURE:
        return True
    if value.startswith(("http://", "https://")) or not value.isascii():
        return False
    if secrecy == Secrecy.LIKELY:
        is_one_word = " " not in value
        return is_one_word and (len(value) >= 8 if is_literal else len(value) >= 6 and not _ONLY_WORDS.fullmatch(value))
    return looks_random(value)


def is_no_word(value: str) -> bool:
    """Tell whether a value has a digit or a sign in it, and is no address, file, short number or piece of code."""
    return bool(_NO_WORD.fullmatch(value)) and not _OTHER_NAME.fullmatch(value)


def looks_like_password(value: str) -> bool:
    """Tell whether a value is what sites ask of a password: long enough, and of several kinds of character."""
    if value.isalnum():
        # A name such as Argon2id has one number, in its middle.
        return len(value) >= 8 and _WORD_AND_DIGITS.fullmatch(value) is not None
    # Brackets and slashes are mostly code's, so a value with them must have every kind.
    kinds = ("[A-Za-z]",) if re.fullmatch(r"[\w!@#$%^&*.+-]+", value) else ("[a-z]", "[A-Z]")
    return (
        len(value) >= 6 and is_no_word(value) and all(re.search(kind, value) for kind in (*kinds, r"\d", "[!@#$%^&*]"))
    )


def looks_random(value: str) -> bool:
    """Tell whether a value holds a long run of letters and digits that makes no words."""
    runs = (run for run in _RANDOM_RUN.findall(value) if not run.isdigit())
    return " " not in value and any(not _ONLY_WORDS.fullmatch(run.replace("/", "")) for run in runs)
