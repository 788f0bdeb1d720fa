import json
import uuid
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import seehear
from seehear.search import library
from seehear.web.routes import additions
from seehear.web.uploads import make_safe_name
from tests.support.interfaces import wait_for
from tests.support.media import make_video
from tests.support.page import running_site
from tests.web.films import make_film

SUBTITLES = "1\n00:00:00,000 --> 00:00:01,000\nHello there\n"

pytestmark = pytest.mark.usefixtures("words_only")


@pytest.fixture
def indexed(site, tmp_path):
    def index(name):
        path = make_video(tmp_path / "clip.mp4").rename(tmp_path / name)
        path.with_suffix(".srt").write_text(SUBTITLES, encoding="utf-8")
        seehear.video_index([path])
        return path, site.client.get("/api/library").json()["media"][0]["key"]

    return index


def test_known_media_is_served_with_range(site, indexed):
    path, key = indexed("会议 100%.mp4")

    answer = site.client.get(f"/media/library/{key}", headers={"Range": "bytes=100-199"})

    assert (answer.status_code, answer.headers["content-type"]) == (206, "video/mp4")
    assert answer.content == path.read_bytes()[100:200]
    assert site.client.get(f"/media/library/{key}", headers={"Range": "bytes=99999999-"}).status_code == 416


def test_medium_named_like_a_page_is_not_served_as_one(site, indexed):
    _, key = indexed("clip.html")

    assert site.client.get(f"/media/library/{key}").headers["content-type"] == "application/octet-stream"


def test_only_known_media_and_their_frames_are_served(site, indexed, tmp_path):
    path, key = indexed("clip.mp4")
    frame = Path(seehear.video_frames(path, at=[0]).data["frames"][0]["path"])
    private = tmp_path / f"private{frame.suffix}"
    private.write_bytes(frame.read_bytes())

    assert site.client.get("/media/picture", params={"path": str(frame)}).content == frame.read_bytes()
    for other in (private, frame.parent.joinpath(*[".."] * 20, *private.parts[1:]), path, "", "\0.jpg"):
        assert site.client.get("/media/picture", params={"path": str(other)}).status_code == 404
    for address in ("/media/library/unknown", "/media/recordings/%2e%2e", "/static/%2e%2e/guard.py"):
        assert site.client.get(address).status_code == 404
    path.unlink()
    assert site.client.get(f"/media/library/{key}").status_code == 404


def list_uploads():
    return [path for path in library.uploads_root().rglob("*") if path.is_file()]


def upload(site, name, content):
    batch = f"/api/uploads/{uuid.uuid4()}"
    site.client.post(batch, params={"name": name, "folder": "../.."}, content=content)
    return site.client.post(f"{batch}/add", json={"title": name}).json()["ids"][0]


def wait_for_state(site, activity_id, state):
    def find():
        activities = site.client.get("/api/activities").json()["activities"]
        return next((found for found in activities if (found["id"], found["state"]) == (activity_id, state)), None)

    return wait_for(find)


def test_playing_a_medium_does_not_list_the_library(site, indexed, monkeypatch):
    _, key = indexed("clip.mp4")
    monkeypatch.setattr(library, "known_media", None)

    assert site.client.get(f"/media/library/{key}", headers={"Range": "bytes=0-9"}).status_code == 206


def test_upload_over_the_limit_leaves_nothing(site, monkeypatch):
    monkeypatch.setattr(additions, "MAX_UPLOAD_BYTES", 1000)

    for content in (bytes(1001), iter([bytes(600), bytes(600)])):
        answer = site.client.post(f"/api/uploads/{uuid.uuid4()}?name=big.mp4", content=content)
        assert (answer.status_code, answer.json()["error"]["code"]) == (413, "too_large")
    assert not list_uploads()


def test_upload_stays_in_its_folder_and_is_kept_once(site, tmp_path):
    content = make_film(tmp_path / "film.mkv").read_bytes()

    ids = [upload(site, "../../a:b.mkv", content) for _ in range(2)]

    assert [wait_for_state(site, each, "finished")["data"]["failed"] for each in ids] == [[], []]
    assert len(library.known_media()) == 1
    (kept,) = list_uploads()
    assert (kept.parent.parent, kept.name, kept.read_bytes()) == (library.uploads_root(), "a_b.mkv", content)


def test_next_server_offers_to_finish_what_a_stopped_one_left(file_host, tmp_path):
    content = make_film(tmp_path / "film.mkv").read_bytes()
    file_host.gate.clear()
    with running_site() as first:
        addition = {"location": f"{file_host.url}/film.mkv"}
        running = [first.client.post("/api/additions", json=addition).json()["id"] for _ in range(3)]
        waiting = upload(first, "mine.mkv", content)
        wait_for_state(first, running[-1], "running")

    with running_site() as second:
        wait_for_state(second, waiting, "interrupted")
        for each in running:
            second.client.delete(f"/api/activities/{each}")
        wait_for_state(second, second.client.post(f"/api/activities/{waiting}/retry").json()["id"], "finished")

    assert [medium.title for medium in library.known_media()] == ["mine"]
    with running_site() as third:
        assert third.client.get("/api/activities").json()["activities"] == []


def test_export_can_be_downloaded_until_it_is_dismissed(site, indexed):
    _, key = indexed("clip.mp4")
    started = site.client.post(f"/api/library/{key}/export", json={"format": "vtt", "name": "../会议"}).json()["id"]
    written = Path(wait_for_state(site, started, "finished")["data"]["path"])

    assert written.name == "_会议.vtt"
    assert "Hello there" in site.client.get(f"/media/exports/{started}").text
    site.client.delete(f"/api/activities/{started}")
    assert site.client.get(f"/media/exports/{started}").status_code == 404
    assert not written.exists()


@given(st.text(st.characters() | st.sampled_from("./\\: "), max_size=300) | st.sampled_from(["nul.mp4", "..", "COM1"]))
def test_any_name_becomes_one_portable_file_name(name):
    safe = make_safe_name(name)

    assert safe.strip(". ") == safe != ""
    assert not set(safe) & set('/\\<>:"|?*\0')
    assert len(safe.encode()) <= 255
    assert safe.partition(".")[0].lower() not in ("nul", "com1")


def test_malformed_and_unlisted_calls_are_refused(site):
    export = {"tool": "session_replay", "arguments": {"action": "export", "id": "x", "out": "x"}}
    bodies = ["{", "[]", "[" * 100_000, '{"tool": "listen"}', '{"tool": "config", "arguments": {}}', json.dumps(export)]

    for body in bodies:
        answer = site.client.post("/api/calls", content=body)
        assert answer.status_code == 400
        assert answer.json()["error"]["code"] in ("bad_request", "unknown_tool")


def test_a_short_call_is_not_listed_and_can_be_cancelled(site):
    body = {"tool": "video_reader_setup", "arguments": {"action": "status"}}
    address = f"/api/activities/{site.client.post('/api/calls', json=body).json()['id']}"
    assert site.client.get("/api/activities").json()["activities"] == []

    site.client.post(f"{address}/cancel")

    wait_for(lambda: site.client.get(address).json()["state"] == "cancelled")


def test_page_gets_no_advice_for_a_terminal_from_a_route_or_from_a_worker(site, configure):
    configure(screen_enabled=False)
    call = site.client.post("/api/calls", json={"tool": "screen_capture", "arguments": {}}).json()
    from_worker = wait_for(lambda: site.client.get(f"/api/activities/{call['id']}").json()["error"])
    from_route = site.client.post("/api/recordings", json={"mime_type": "video/webm"}).json()["error"]

    assert from_worker["message"] == from_route["message"] == "Screen capture is turned off."
    with pytest.raises(seehear.SeehearError, match="seehear config set screen_enabled true"):
        seehear.screen_capture()
