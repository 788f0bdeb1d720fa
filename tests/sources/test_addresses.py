"""The guard as a pure function: nothing here looks a name up or opens a socket."""

import ipaddress

import pytest

from seehear import SeehearError
from seehear.sources import addresses
from seehear.sources.addresses import require_public
from seehear.sources.links import canonical_url, jump_link

BILIBILI, YOUTUBE = "https://www.bilibili.com/video/BV1xx411c7mD", "https://www.youtube.com/watch?v=abcdefghijk"


@pytest.mark.parametrize(
    "host",
    [
        *("localhost", "LOCALHOST.", "app.localhost", "127.0.0.1", "127.1", "2130706433", "0x7f000001", "0.0.0.0"),
        *(
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.1.1",
            "100.64.0.1",
            "224.0.0.1",
            "public.example@127.0.0.1",
        ),
        *("router", "nas.local", "printer.home.arpa", "build.internal."),
        *("[::1]", "[fe80::1]", "[fd00::1]", "[::ffff:127.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]"),
    ],
)
def test_a_private_address_is_refused_in_any_spelling(host):
    with pytest.raises(SeehearError, match="allow_private_urls"):
        require_public(f"http://{host}/a.mp4", look_up=False)


@pytest.mark.parametrize("host", ["93.184.215.14", "[2606:2800:21f::1]", "localhost.example.com", "172.32.0.1"])
def test_a_public_address_passes(host):
    assert require_public(f"https://{host}/a.mp4", look_up=False) is None


def answer_with(monkeypatch, *answers):
    monkeypatch.setattr(addresses, "_resolve", lambda _: list(map(ipaddress.ip_address, answers)))


@pytest.mark.parametrize("placeholder", ["fdfe:dcba:9876::b4", "2001:2::5", "fc00::3"])
def test_a_proxys_placeholders_pass_as_answers_but_not_as_hosts(monkeypatch, placeholder):
    answer_with(monkeypatch, "198.18.0.182", placeholder)
    assert require_public("https://videos.example/a", look_up=True) is None
    with pytest.raises(SeehearError, match="private"):
        require_public(f"https://[{placeholder}]/a", look_up=True)


def test_one_private_answer_beside_placeholders_is_refused(monkeypatch):
    answer_with(monkeypatch, "198.18.0.182", "fd12:3456::1")
    with pytest.raises(SeehearError, match="private"):
        require_public("https://videos.example/a", look_up=True)


@pytest.mark.parametrize(
    "url", ["ftp://files.example/a", "rtsp://files.example/a", "http://", "http://[x", "http://a:b"]
)
def test_only_whole_http_urls_are_taken(url):
    with pytest.raises(SeehearError) as raised:
        canonical_url(url)

    assert raised.value.code == "bad_url"


@pytest.mark.parametrize(
    ("shared", "link"),
    [
        ("https://bilibili.com/video/BV1xx411c7mD/?spm_id_from=333&t=5", f"{BILIBILI}?t=90"),
        ("https://m.bilibili.com/video/BV1xx411c7mD?vd_source=1&p=3", f"{BILIBILI}?p=3&t=90"),
        ("https://youtu.be/abcdefghijk?si=1&t=5", f"{YOUTUBE}&t=90"),
        ("https://www.youtube.com/watch?list=PL1&v=abcdefghijk", f"{YOUTUBE}&t=90"),
        ("https://me:secret@files.example/a.mp4?id=1#t=5", "https://files.example/a.mp4?id=1#t=90"),
    ],
)
def test_a_shared_url_gives_a_clean_jump_link(shared, link):
    assert jump_link(canonical_url(shared), 90.7) == link
