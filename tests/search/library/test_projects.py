"""What the agents of two projects find of each other's media."""

import shutil

import pytest

import seehear
from seehear.context import Call, Caller, calling
from seehear.search.library import known_media
from seehear.store.database import connect
from tests.support.interfaces import mcp_client, text_of
from tests.support.library import talk, write_subtitles
from tests.support.speech import make_speech, need_speech_models


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def blog(tmp_path):
    (tmp_path / "blog").mkdir()
    return tmp_path / "blog"


@pytest.fixture
def memo(tmp_path):
    return write_subtitles(tmp_path / "private" / "memo.srt", talk({10: "The bank password is tulip."}, 30))


def as_agent(project):
    return calling(Call(Caller("mcp", str(project))))


def known_in(project):
    with as_agent(project):
        return [medium.title for medium in known_media()]


@pytest.mark.anyio
async def test_what_one_project_has_read_is_neither_found_nor_counted_in_another(shop, blog, tmp_path):
    need_speech_models()
    make_speech(tmp_path / "call.wav", [("a", "The password for the bank is in the garden.")])
    with as_agent(shop):
        seehear.video_read(tmp_path / "call.wav")
        assert "garden" in seehear.library_search("bank password").text
    async with mcp_client(cwd=blog) as client:
        assert "The library is empty" in text_of(await client.call_tool("library_search", {"query": "bank password"}))
        assert "Library: 0 sources" in text_of(await client.call_tool("video_cache_stats", {}))
    assert [medium.title for medium in known_media()] == ["call"]


def test_searching_a_path_shares_nothing_and_indexing_it_does(shop, blog, memo):
    with as_agent(shop):
        assert "tulip" in seehear.library_search("bank password", paths=[memo]).text
    assert (known_in(shop), known_in(blog)) == (["memo"], [])
    with as_agent(shop):
        assert seehear.video_index([memo]).data["indexed"] == 1
        seehear.library_search("bank password", paths=[memo])
    assert known_in(blog) == ["memo"]


def test_naming_the_folder_of_a_file_that_is_gone_does_not_bring_out_its_words(shop, blog, memo):
    with as_agent(shop):
        seehear.library_search("bank password", paths=[memo])
    write_subtitles(memo.with_name("other.srt"), talk({}, 10))
    memo.unlink()
    with as_agent(blog):
        found = seehear.library_search("bank password", paths=[memo.parent]).text
        assert "memo" not in found + seehear.video_index([memo.parent]).text


def test_a_project_that_reads_the_same_file_finds_it_too(shop, blog, memo):
    for project in (shop, blog):
        with as_agent(project):
            assert "tulip" in seehear.library_search("bank password", paths=[memo]).text
    assert known_in(shop) == known_in(blog) == ["memo"]


def test_what_an_earlier_release_read_is_found_by_the_project_that_holds_it_and_by_the_user(shop, blog, memo):
    with as_agent(blog):
        seehear.library_search("bank password", paths=[shutil.move(memo, shop)])
    with connect() as database:
        database.execute("DELETE FROM readers")
    assert (known_in(shop), known_in(blog), len(known_media())) == (["memo"], [], 1)


def test_forgetting_a_medium_forgets_who_read_it(shop, memo):
    with as_agent(shop):
        seehear.library_search("bank password", paths=[memo])
    seehear.video_index([memo], forget=True)
    with connect() as database:
        assert database.execute("SELECT * FROM readers").fetchall() == []


def test_each_project_finds_a_shared_recording_under_its_own_path(shop, blog, memo):
    copies = {shop: memo, blog: shutil.copy(memo, blog / "copy.srt")}
    with as_agent(shop):
        seehear.library_search("bank password", paths=[memo])
    with as_agent(blog):
        seehear.transcript_edit("cues", copies[blog])
    for project, own in copies.items():
        with as_agent(project):
            found = seehear.library_search("bank password").data["clips"]
            assert {clip["source"] for clip in found} == {str(own)}
    assert (known_in(shop), known_in(blog)) == (["memo"], ["copy"])
