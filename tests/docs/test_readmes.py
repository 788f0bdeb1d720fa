import re

import pytest

from tests.docs.pages import links_of, tokens_of
from tests.support.shared import PROJECT

READMES = (PROJECT / "README.md", PROJECT / "README.zh.md")


def code_of(page):
    blocks = [re.sub(r" +# .*", "", token.content) for token in tokens_of(page) if token.type == "fence"]
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    return blocks + [token.content for token in inline if token.type == "code_inline"]


def figures_of(page):
    return sorted(re.findall(r"\d+(?:[.,]\d+)*", page.read_text(encoding="utf-8")))


def targets_of(page):
    return set(links_of(page)) - {readme.name for readme in READMES}


@pytest.mark.parametrize("read", [code_of, figures_of, targets_of])
def test_both_readmes_have_the_same_commands_figures_and_links(read):
    english, chinese = map(read, READMES)
    assert english
    assert chinese == english
