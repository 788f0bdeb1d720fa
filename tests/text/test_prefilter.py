import re

import pytest

from seehear.text.redaction.prefilter import PrefilteredPattern

TEXT = "İt's a PAſſ, a pass, a \u212aey or a pın. Pin 密码 密碼; xpwd pw pwdpwd -k --key log in, login( aaaaab 7z\nkey"


@pytest.mark.parametrize("flags", [0, re.IGNORECASE, re.IGNORECASE | re.ASCII, re.MULTILINE])
@pytest.mark.parametrize(
    "source",
    [
        r"pass|key|pin|密[码碼]",
        r"(?<![a-z])(?:pwd?|(?P<name>log).?in)\b",
        r"-?-k\w*|^key|aab",
        r"(?:x|)pwd|[^a-z ]z",
        r"(?i:PIN) |(?:a|b){2,}",
    ],
)
def test_it_finds_what_re_finds_in_any_case_and_script(source, flags):
    expected = [found.span() for found in re.finditer(source, TEXT, flags)]

    assert expected
    assert [found.span() for found in PrefilteredPattern(source, flags).finditer(TEXT)] == expected
