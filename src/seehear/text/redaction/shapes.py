"""Secrets that are known by their shape alone: vendors' keys, web tokens and private keys.

Many shapes come from detect-secrets. Only its patterns are used: it can also test a key against the vendor's server,
which nothing here calls.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from seehear.text.redaction.values import TextSpan

# Its patterns for web tokens, npm and Artifactory can be very slow, and have their like below and in `assignments`.
_DETECTORS = (
    "aws.AWSKeyDetector",
    "discord.DiscordBotTokenDetector",
    "github_token.GitHubTokenDetector",
    "mailchimp.MailchimpDetector",
    "sendgrid.SendGridDetector",
    "slack.SlackDetector",
    "square_oauth.SquareOAuthDetector",
    "stripe.StripeDetector",
    "twilio.TwilioKeyDetector",
)
_OWN_SHAPES = (
    r"sk-(?<![A-Za-z0-9]sk-)(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}",
    r"sk-(?<!task-)(?<!disk-)[A-Za-z0-9]{32,}",
    r"(?:github_pat_|glpat-|AIza|GOCSPX-|pypi-AgE|[rs]k_test_|whsec_|xapp-\d-|xoxe-|dckr_pat_|tvly-)[\w-]{20,}",
    r"(?:hf_|gsk_|xai-|npm_|pplx-|shpat_|dop_v1_|r8_|AKCp|cmVmdGtu)[A-Za-z0-9]{30,}",
    r"(?:ya29|hvs)\.[\w.-]{30,}",
    r"\b(?:LTAI[A-Za-z0-9]{12,20}|AKID[A-Za-z0-9]{32})\b",
    r"eyJ(?<![\w-]eyJ)[\w=-]{8,}+\.[\w=-]{2,}+(?:\.[\w=-]*+){0,3}",
    r":(?<=\d{8}:)(AA[\w-]{33})",
    r"/(?:api/webhooks/\d{17,20}|bot/v2/hook)/([\w-]{30,})",
)
# An escape would glue a letter or a digit to the key after it.
_ESCAPE = re.compile(r"(?:\x1b|\\++u001[bB])\[[\d;]{0,20}m|\\++(?:[nrt\"]|u[0-9a-fA-F]{4})?|%[23][0-9A-F]")
_REST_OF_WORD = re.compile(r"[\w-]*", re.ASCII)

# Between two lines of a key may stand a line number, a diff's sign, a file's name from grep, or a string's quotes.
_LINE_BREAK = r"""[ \t"',+]{0,8}+[\r\n ]++(?:[\w./-]{1,80}+:)?+[ \t\d→:|"'>#+-]{0,24}?"""
_BASE64 = "[A-Za-z0-9+/]"
_KEY_END = r"-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINES = rf"(?:{_LINE_BREAK}{_BASE64}{{40,}}+={{0,2}})"
_LAST_LINE = rf"(?:{_LINE_BREAK}(?={_BASE64}{{0,39}}[A-Z=]){_BASE64}{{4,39}}+={{0,2}}(?![^\s\"']))?"
_WHOLE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:(?=[^-]{{0,200}}?\w{{4}})(?:[^-]++|-(?!----(?:BEGIN|END)))*+{_KEY_END}|{_KEY_LINES}++{_LAST_LINE})"
)
# A key that is read from its middle has no heading. OpenSSL writes 64 characters a line, and OpenSSH 70.
_PART_OF_KEY = re.compile(
    rf"(?<!{_BASE64}){_BASE64}{{64,71}}+(?!{_BASE64})(?P<more>{_KEY_LINES}*+){_LAST_LINE}(?P<end>{_LINE_BREAK}{_KEY_END})?"
)
_PUBLIC_HEADING = re.compile(r"BEGIN (?:[A-Z ]{0,20}CERTIFICATE|[A-Z ]{0,20}PUBLIC KEY|PGP SIGNATURE)")
_HEXADECIMAL = re.compile(r"[0-9a-fA-F]{60}")


def find_shaped_secrets(text: str) -> Iterator[TextSpan]:
    """Yield the place of each secret that needs no name to be known."""
    plain = _ESCAPE.sub(_blank_escape, text)
    for pattern in _compile_shapes():
        position = 0
        while found := pattern.search(plain, position):
            start, position = _locate_key(plain, found)
            yield start, position
    for found in _WHOLE_KEY.finditer(plain):
        yield found.span()
    for found in _PART_OF_KEY.finditer(plain):
        is_public = _PUBLIC_HEADING.search(plain, max(found.start() - 80, 0), found.start())
        if found["end"] or (found["more"] and not is_public and not _HEXADECIMAL.match(found[0])):
            yield found.span()


def _blank_escape(escape: re.Match[str]) -> str:
    """Return a stand-in of the same length, so that every offset holds for the original."""
    return {"n": "\n", "r": "\n", '"': '"'}.get(escape[0][-1], " ") * len(escape[0])


def _locate_key(text: str, found: re.Match[str]) -> TextSpan:
    # A group holds the secret, unless it only chooses among prefixes.
    group = found.lastindex if found.lastindex and found.start(found.lastindex) > found.start() else 0
    start, end = found.span(group)
    # Some patterns take in the separators around a key, and some end before a longer key does.
    key = text[start:end]
    end = start + len(key.rstrip(' \t\r\n"'))
    rest = _REST_OF_WORD.match(text, end)
    return start + len(key) - len(key.lstrip(' \t\r\n=:"')), rest.end() if rest else end


@cache
def _compile_shapes() -> list[re.Pattern[str]]:
    # With ASCII word edges, a key that follows Chinese without a space is still found.
    shapes = [re.compile(source, re.ASCII) for source in _OWN_SHAPES]
    for module, name in (detector.split(".") for detector in _DETECTORS):
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        shapes += [re.compile(each.pattern, each.flags & ~re.UNICODE | re.ASCII) for each in detector().denylist]
    return shapes
