import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from tests.docs.pages import PAGES, for_each, links_of, tokens_of
from tests.support.shared import PROJECT


def anchors_of(page):
    """As GitHub makes them."""
    headings = [text.content for opening, text in pairwise(tokens_of(page)) if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    target = page.parent / unquote(link.path) if link.path else page
    return target.exists() and (not link.fragment or unquote(link.fragment) in anchors_of(target))


@for_each([*PAGES, PROJECT / "CHANGELOG.md"])
def test_relative_links_lead_to_a_file_and_a_heading(page):
    relative = [link for link in map(urlsplit, links_of(page)) if not link.scheme]
    assert [link.geturl() for link in relative if not resolves(page, link)] == []
