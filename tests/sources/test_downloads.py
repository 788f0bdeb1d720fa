"""URLs in every tool, fetched by real yt-dlp from loopback."""

import gc
import gzip
import ipaddress
import itertools
import os
import socket

import pytest
from yt_dlp.networking._urllib import UrllibRH

import seehear
from seehear import SeehearError
from seehear.models import EMBEDDING
from seehear.sources import addresses
from seehear.sources.download_cache import delete_downloads, downloads_root
from seehear.sources.downloads import download, open_session
from seehear.sources.site_client import SiteClient
from tests.support.bilibili import PICTURE, Bilibili, Part
from tests.support.internet import FILES, Reply, html_reply, loopback_internet
from tests.support.library import talk
from tests.support.media import make_audio, make_video, stamp_of
from tests.support.shared import need_models

CUES = [(0.5, 1.5, "Dissolve the yeast.")]


@pytest.fixture
def internet(tmp_path):
    need_models(EMBEDDING)
    with loopback_internet(tmp_path) as server:
        yield server


@pytest.fixture
def video(tmp_path):
    return make_video(tmp_path / "video.mp4", audio=True).read_bytes()


@pytest.fixture
def on_bilibili(internet, tmp_path):
    """The URL of the second part of a video, whose picture and sound are served apart."""
    picture, sound = make_video(tmp_path / "picture.mp4").read_bytes(), make_audio(tmp_path / "sound.m4a").read_bytes()
    first = Part("Intro", 60, {"en": talk({}, 60)})
    return Bilibili(internet).add("Bread", first, Part("Dough", 2, {"en": CUES}, sound, picture)) + "?p=2"


def shown_at(url, time):
    return stamp_of(seehear.video_frames(url, at=[time]).data["frames"][0]["path"])


def refusal(url):
    with pytest.raises(SeehearError) as raised:
        seehear.video_frames(url, at=[0])
    return raised.value


def downloaded_bytes():
    return sum(path.stat().st_size for path in downloads_root().rglob("*") if path.is_file())


def test_video_read_joins_a_parts_picture_sound_and_subtitles(on_bilibili):
    data = seehear.video_read(on_bilibili, frames=1, transcript=False).data

    assert (data["source"]["width"], len(data["source"]["streams"])) == (320, 2)
    assert [cue["text"] for track in data["subtitles"] for cue in track["cues"]] == ["Dissolve the yeast."]


def test_video_frames_downloads_a_sites_video_once(on_bilibili, internet):
    assert shown_at(on_bilibili, 1.2) == 1.2
    internet.requests.clear()

    assert shown_at(f"{on_bilibili}&spm_id_from=333", 0.4) == 0.4
    assert internet.requests == []


def test_listen_fetches_the_sound_alone(on_bilibili, internet):
    assert "440" in seehear.listen(on_bilibili, features=["pitch"]).text
    assert not internet.asked(f"{PICTURE}.m4s")


def test_library_search_indexes_every_part_of_a_url(on_bilibili, internet):
    url = on_bilibili.removesuffix("?p=2")

    found = seehear.library_search("yeast", paths=[url]).data

    assert (found["searched"], found["clips"][0]["url"]) == (2, f"{on_bilibili}&t=0")
    assert seehear.video_index(url).data["unchanged"] == 2
    assert seehear.video_index(url, forget=True).data["forgotten"] == 2
    assert not internet.asked(".m4s")


def test_a_part_that_does_not_exist_is_named(on_bilibili):
    assert "has 2 parts" in refusal(on_bilibili.replace("p=2", "p=7")).message


def test_a_page_gives_its_embedded_video_and_track(internet, video):
    tag = '<video src="/v.mp4"><track kind="subtitles" srclang="en" src="/v.vtt"></video>'
    track = Reply(b"WEBVTT\n\n00:01.000 --> 00:02.000\nDissolve the yeast.\n")
    internet.files |= {"/lesson": html_reply(f"<title>Lesson</title>{tag}"), "/v.mp4": video, "/v.vtt": track}

    clip = seehear.library_search("yeast", paths=[f"{FILES}/lesson"]).data["clips"][0]

    assert clip["url"] == f"{FILES}/lesson#t=1"


def test_an_hls_stream_is_fetched_without_ffmpeg(internet, tmp_path):
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n/0.ts\n#EXT-X-ENDLIST\n"
    internet.files["/v.m3u8"] = Reply(playlist, headers={"Content-Type": "application/vnd.apple.mpegurl"})
    internet.files["/0.ts"] = make_video(tmp_path / "0.ts").read_bytes()

    assert shown_at(f"{FILES}/v.m3u8", 1) == 1


def test_a_file_that_changed_on_its_server_is_fetched_again(internet, video, tmp_path):
    internet.files["/v.mp4"] = video
    assert shown_at(f"{FILES}/v.mp4", 1) == 1

    internet.files["/v.mp4"] = make_video(tmp_path / "still.mp4", times=[0, 1.5]).read_bytes()

    assert shown_at(f"{FILES}/v.mp4", 1) == 0


def test_a_damaged_copy_is_fetched_again(on_bilibili):
    shown_at(on_bilibili, 0)
    [copy] = downloads_root().glob("*/media.mp4")
    copy.write_bytes(copy.read_bytes()[:500])

    assert shown_at(on_bilibili, 1) == 1


def test_a_download_that_was_cut_off_is_not_taken_for_whole(internet, video):
    internet.files["/v.mp4"] = Reply(
        [video[:2000]], headers={"Content-Type": "video/mp4", "Content-Length": len(video)}
    )
    assert refusal(f"{FILES}/v.mp4").code == "url_failed"

    internet.files["/v.mp4"] = video

    assert shown_at(f"{FILES}/v.mp4", 1) == 1


@pytest.mark.parametrize("declared", [{}, {"Content-Length": 10**12}])
def test_a_download_stops_at_the_limit_and_leaves_nothing(internet, configure, declared):
    configure(max_download_mb=1)
    internet.files["/v.mp4"] = Reply(itertools.repeat(bytes(65536)), headers={"Content-Type": "video/mp4"} | declared)

    assert "larger than 1 MB" in refusal(f"{FILES}/v.mp4").message
    assert downloaded_bytes() == 0


@pytest.mark.parametrize("packed", [False, True])
def test_a_page_stops_at_its_limit(internet, packed):
    blocks = itertools.repeat(b"<p>" * 350_000, 100)
    headers = {"Content-Type": "text/html"} | ({"Content-Encoding": "gzip"} if packed else {})
    internet.files["/page"] = Reply(gzip.compress(b"".join(blocks), 1) if packed else blocks, headers=headers)

    assert refusal(f"{FILES}/page").code == "too_large"


def test_a_packed_page_is_read(internet, video):
    page = gzip.compress(b'<title>Lesson</title><video src="/v.mp4"></video>')
    internet.files |= {"/lesson": Reply(page, headers={"Content-Encoding": "gzip"}), "/v.mp4": video}

    assert shown_at(f"{FILES}/lesson", 1) == 1


def test_the_oldest_download_makes_room(internet, video, configure):
    configure(download_cache_mb=len(video) * 1.5 / 1e6)
    internet.files |= {"/old.mp4": video, "/new.mp4": video}
    shown_at(f"{FILES}/old.mp4", 0)
    [old] = downloads_root().glob("*/media.mp4")
    os.utime(old.parent, (0, 0))

    shown_at(f"{FILES}/new.mp4", 0)

    assert not old.exists()
    assert len(list(downloads_root().glob("*/media.mp4"))) == 1


def test_loopback_needs_the_setting(internet, video, configure):
    internet.files["/v.mp4"] = video
    url = f"{internet.address}/v.mp4"
    assert refusal(url).code == "private_url"
    assert internet.requests == []

    configure(allow_private_urls=True)

    assert shown_at(url, 1) == 1


@pytest.mark.filterwarnings("ignore:unclosed file:ResourceWarning")
@pytest.mark.parametrize("way", ["redirect", "page", "playlist"])
def test_a_public_url_cannot_lead_to_loopback(internet, video, way):
    inner = f"{internet.address}/inner.mp4"
    internet.files["/inner.mp4"] = video
    internet.files["/outer"] = {
        "redirect": Reply(status=302, headers={"Location": inner}),
        "page": html_reply(f'<video src="{inner}"></video>'),
        "playlist": Reply(f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{inner}\n#EXT-X-ENDLIST\n".encode()),
    }[way]

    assert refusal(f"{FILES}/outer").code == "private_url"
    assert not internet.asked("/inner.mp4")
    # yt-dlp leaves its file to the collector when a fragment fails, which would otherwise fail a later test.
    gc.collect()


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=404), "404"),
        (Reply(status=403), "refused"),
        (html_reply("<p>Hello</p>"), "Cannot read a video"),
        (Reply(b"not a video" * 99, headers={"Content-Type": "video/mp4"}), f"{FILES}/v"),
    ],
)
def test_a_url_without_a_video_names_the_cause_and_not_the_password(internet, reply, words):
    internet.files["/v"] = reply

    message = refusal("https://me:hunter2@files.example/v").message

    assert words in message
    assert "hunter2" not in message


def test_a_name_whose_answer_changes_after_the_check_gets_no_request(internet, video, monkeypatch):
    internet.files["/v.mp4"] = video
    monkeypatch.setenv("no_proxy", "files.example")
    monkeypatch.setattr(addresses, "_resolve", lambda _: [ipaddress.ip_address("93.184.215.14")])
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **options: look_up("127.0.0.1", *rest, **options))
    assert refusal(f"http://files.example:{internet.server_port}/v.mp4").code == "private_url"
    assert internet.requests == []


def test_no_url_is_read_if_yt_dlp_stops_calling_the_address_check(internet, video, monkeypatch):
    internet.files["/v.mp4"] = video
    build_unchecked = super(SiteClient, SiteClient).build_request_director
    monkeypatch.setattr(SiteClient, "build_request_director", lambda self, *_: build_unchecked(self, [UrllibRH]))
    assert "no longer lets seehear check" in refusal(f"{FILES}/v.mp4").message
    assert internet.requests == []


@pytest.mark.parametrize(("audio_only", "chosen"), [(True, "small-en"), (False, "720+large-en")])
def test_a_videos_own_audio_is_chosen_over_its_dubs(internet, audio_only, chosen):
    def stream(name, **facts):
        return {
            "format_id": name,
            "url": f"{FILES}/{name}",
            "ext": "mp4",
            "acodec": "mp4a.40.2",
            "vcodec": "none",
        } | facts

    formats = [
        stream("tiny-de", language_preference=-1, filesize=1, quality=1),
        stream("described", language_preference=-10, filesize=1, quality=1),
        stream("damaged-en", language_preference=10, filesize=2, quality=1, preference=-10),
        stream("small-en", language_preference=10, filesize=5, quality=2),
        stream("large-en", language_preference=10, filesize=50, quality=3),
        stream("huge-hi", language_preference=-1, filesize=90, quality=4),
        stream("360", language_preference=10, vcodec="avc1", height=360, quality=6),
        stream("720", language_preference=-1, vcodec="avc1", acodec="none", height=720, quality=8),
    ]
    # The order of fields is the one that yt-dlp's YouTube extractor asks for.
    order = ("quality", "res", "fps", "hdr:12", "source", "vcodec", "channels", "acodec", "lang", "proto")
    page = {"id": "a", "title": "a", "extractor": "test", "formats": formats, "_format_sort_fields": order}
    with open_session(audio_only=audio_only) as session:
        assert session.process_ie_result(page, download=False)["format_id"] == chosen


def test_a_failure_without_a_javascript_runtime_names_the_cure():
    with open_session() as session:
        session.report_warning("No supported JavaScript runtime could be found. Only deno is enabled by default")
        assert "Deno or Node.js" in session.explain_failure("https://www.youtube.com/x", "not available").message


def test_a_forgotten_url_leaves_no_download_and_spares_the_others(on_bilibili, internet, video):
    internet.files["/v.mp4"] = video
    key = download(on_bilibili, audio_only=True).key
    download(on_bilibili)
    other = download(f"{FILES}/v.mp4")
    assert delete_downloads(f"{on_bilibili}&vd_source=1") == [key]
    assert list(downloads_root().iterdir()) == [other.path.parent]
