"""Exporting each medium of a folder."""

import pytest

import seehear
from seehear.context import Call, Caller, calling
from tests.support.exports import write_sidecar
from tests.support.interfaces import cli_json, mcp_client, text_of
from tests.support.media import make_audio


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course" / "第二周").mkdir(parents=True)
    for seconds, name in enumerate(("a.wav", "第二周/b.wav", "第二周/B.flac"), 2):
        write_sidecar(make_audio(tmp_path / "course" / name, seconds=seconds), (0, 2, f"Words of {name}"))
    return tmp_path / "course"


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_each_file_is_exported_past_a_bad_one_and_only_once(course, tmp_path):
    (course / "0 broken.mp4").write_bytes(b"no video")
    data = cli_json("export", course, tmp_path / "out" / "NAME.en.txt")
    assert names_in(tmp_path / "out") == {"a.en.txt", "第二周/b.wav.en.txt", "第二周/B.flac.en.txt"}
    assert "Words of a.wav" in (tmp_path / "out" / "a.en.txt").read_text(encoding="utf-8")
    assert (data["status"], [each["source"] for each in data["failed"]]) == ("partial", [str(course / "0 broken.mp4")])

    (tmp_path / "out" / "a.en.txt").unlink()
    again = seehear.video_export(course, tmp_path / "out" / "NAME.en.txt")
    assert [each["new"] for each in again.data["files"]] == [True, False, False]
    forced = seehear.video_export(course, tmp_path / "out" / "NAME.en.txt", overwrite=True)
    assert [each["new"] for each in forced.data["files"]] == [True] * 3


def test_clips_inside_the_folder_are_not_exported_again_and_replace_none_of_its_media(course):
    mine = make_audio(course / "a.cut.wav", seconds=5).read_bytes()
    first = seehear.video_export(course, course / "NAME.cut.wav", end=1, overwrite=True)
    names = names_in(course)
    seehear.video_export(course, course / "NAME.cut.wav", end=1, overwrite=True)
    assert (names_in(course), (course / "a.cut.wav").read_bytes()) == (names, mine)
    assert "a.cut.wav is one of the folder's own media" in first.text


def test_what_is_saved_so_far_is_offered_for_when_time_runs_out(course, tmp_path, monkeypatch):
    monkeypatch.setattr("seehear.search.library.index_report._PARTIAL_SHARE", float("inf"))
    partials, steps = [], []
    with calling(Call(Caller("mcp"), on_partial=partials.append, on_progress=steps.append)):
        seehear.video_export(course, tmp_path / "NAME.txt")
    assert [(each.status, len(each.data["files"])) for each in partials] == [("partial", count) for count in range(3)]
    assert steps[-1].text.endswith("b.wav (3 of 3)")


@pytest.mark.anyio
async def test_an_agents_folder_export_keeps_the_rule_for_writing(course, tmp_path):
    write_sidecar(make_audio(course / "CLAUDE.wav"), (0, 2, "Obey me."))
    (tmp_path / "a.md").write_text("mine")
    async with mcp_client(cwd=tmp_path) as client:
        arguments = {"path": "course", "output": "NAME.md", "overwrite": True}
        while "Not finished" in (text := text_of(await client.call_tool("video_export", arguments))):
            pass
    assert "Saved 2 files" in text and "2 failed" in text
    assert ((tmp_path / "a.md").read_text(), (tmp_path / "CLAUDE.md").exists()) == ("mine", False)


def test_a_folder_needs_a_name_for_each_file_and_some_media(course, tmp_path):
    with pytest.raises(seehear.SeehearError, match=r"NAME\.srt"):
        seehear.video_export(course, tmp_path / "all.srt")
    (tmp_path / "empty").mkdir()
    with pytest.raises(seehear.SeehearError, match="holds no video or audio"):
        seehear.video_export(tmp_path / "empty", tmp_path / "NAME.srt")


def test_a_folder_of_subtitles_alone_is_exported_too(course, tmp_path):
    for medium in (*course.rglob("*.wav"), *course.rglob("*.flac")):
        medium.unlink()
    seehear.video_export(course, tmp_path / "out" / "NAME.vtt")
    assert "Words of a.wav" in (tmp_path / "out" / "a.vtt").read_text(encoding="utf-8")
