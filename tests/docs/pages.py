"""The manual's pages, parsed."""

import pytest
from markdown_it import MarkdownIt

from tests.support.shared import PROJECT

PAGES = sorted([*PROJECT.glob("README*.md"), *PROJECT.glob("docs/*.md")])


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks_of(page, *languages):
    return [token for token in tokens_of(page) if token.type == "fence" and token.info in languages]


def links_of(page):
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    return [target for token in inline if (target := token.attrGet("href") or token.attrGet("src"))]


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)
