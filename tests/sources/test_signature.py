from urllib.parse import parse_qsl

import pytest
from yt_dlp.extractor.bilibili import BiliBiliIE

from seehear.sources.sites import mix_key, sign_query
from tests.support.bilibili import IMAGE_URL, SIGNING_KEY, SUB_URL


@pytest.fixture
def extractor(monkeypatch):
    """yt-dlp's own, which is handed the site's keys."""
    extractor, keys = BiliBiliIE(), {"data": {"wbi_img": {"img_url": IMAGE_URL, "sub_url": SUB_URL}}}
    monkeypatch.setattr(extractor, "_wbi_key_cache", {})
    monkeypatch.setattr(extractor, "_download_json", lambda *_, **__: keys)
    return extractor


def test_the_key_is_the_one_that_yt_dlp_derives(extractor):
    assert mix_key(IMAGE_URL, SUB_URL) == extractor._get_wbi_key("") == SIGNING_KEY


@pytest.mark.parametrize("keyword", ["python", "酵母发面", "C++/C#&a=b%", "it's(not)*so!", "~😀"])
def test_the_signature_is_the_one_that_yt_dlp_makes(extractor, keyword):
    arguments = {"search_type": "video", "keyword": keyword, "page": 1}
    theirs = extractor._sign_wbi(dict(arguments), "")

    assert dict(parse_qsl(sign_query(arguments, SIGNING_KEY, int(theirs["wts"])))) == theirs


def test_a_space_is_sent_as_percent_20():
    assert sign_query({"keyword": "a b"}, SIGNING_KEY, 1).startswith("keyword=a%20b&wts=1&w_rid=")
