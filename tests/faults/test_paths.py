import json
import os
import sys
import unicodedata
from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from seehear.cli import main
from seehear.files import write_atomically
from tests.support.interfaces import cli
from tests.support.media import make_video, stamp_of

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such names or files")
SUBTITLE = "1\n00:00:00,000 --> 00:00:01,000\n你好，世界。这是一条字幕。\n"


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("paths") / "a.mp4", seconds=1, size=(96, 64)).read_bytes()


@pytest.fixture
def put(content, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def put(name):
        path = tmp_path / name
        path.write_bytes(content)
        path.with_suffix(".srt").write_text(SUBTITLE, encoding="utf-8")
        return path

    return put


def assert_read(location, path):
    data = seehear.video_read(location, frames=1, start=0.5, end=0.6).data
    assert Path(data["source"]["location"]).samefile(path)
    assert (stamp_of(data["frames"][0]["path"]), len(data["subtitles"])) == (0.5, 1)


@pytest.mark.parametrize(
    "name",
    [
        *("my talk.mp4", "会议　记录（一）.mp4", "100%d %20.mp4", "-i.mp4", "~.mp4", "it's [1] #2 $x.mp4"),
        *(pytest.param(name, marks=posix_only) for name in ("concat:a|b.mp4", "12:30.mp4", '"a"?.mp4', "a\nb.mp4")),
    ],
)
def test_an_odd_name_works_however_it_is_given(put, name):
    path = put(name)
    for location in (name, path, f'"{path}"', path.as_uri(), f"file://{path.as_posix()}".replace("\n", "%0A")):
        assert_read(location, path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep names in Unicode")
def test_a_name_that_is_not_utf8_is_read(put):
    path = put(os.fsdecode("会议.mp4".encode("gbk")))
    assert_read(path, path)


def test_a_tilde_is_the_home_folder(put, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert_read("~/a.mp4", put("a.mp4"))


@pytest.mark.parametrize("name", ["Screen Recording at 1.02.03\u202fPM.mov", unicodedata.normalize("NFD", "café.mp4")])
def test_a_name_from_macos_is_found_as_people_type_it(put, name):
    assert_read(unicodedata.normalize("NFKC", name), put(name))


def test_a_name_with_a_leading_hyphen_works_on_the_command_line(put, capsys):
    path = put("-i.mp4")
    with pytest.raises(SystemExit) as ending:
        main(["frames", "--at", "0.5", "--json", "--", "-i.mp4"])
    assert ending.value.code == 0
    assert stamp_of(json.loads(capsys.readouterr().out)["frames"][0]["path"]) == 0.5
    with pytest.raises(SystemExit):
        main(["read", "--", "-i.mp4"])
    assert f"seehear frames {path}" in capsys.readouterr().out.replace('"', "")


def test_nothing_is_written_beside_a_file_in_a_read_only_folder(put, tmp_path):
    path = put("a.mp4")
    tmp_path.chmod(0o555)
    before = tmp_path.stat().st_mtime_ns
    try:
        assert_read(path, path)
    finally:
        tmp_path.chmod(0o755)
    assert tmp_path.stat().st_mtime_ns == before


@pytest.mark.parametrize(
    ("variables", "encoding", "shown"),
    [
        ({"PYTHONIOENCODING": "gbk"}, "gbk", "你好"),
        ({"PYTHONIOENCODING": "cp1252"}, "cp1252", r"\u4f60\u597d"),
        ({"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, "utf-8", "你好"),
    ],
)
def test_a_console_that_is_not_utf8_gets_what_it_can_show(put, variables, encoding, shown):
    done = cli("read", put("会议.mp4"), "--frames", 1, env=os.environ | variables, encoding=encoding)
    assert (done.returncode, done.stderr, shown in done.stdout) == (0, "", True)


@posix_only
@pytest.mark.parametrize(
    ("tool", "rest"), [("video_read", {}), ("video_frames", {"at": 0}), ("listen", {"features": "levels"})]
)
def test_pipes_devices_and_loops_of_links_are_refused_without_being_opened(tmp_path, tool, rest):
    os.mkfifo(tmp_path / "pipe.mp4")
    (tmp_path / "device.mp4").symlink_to("/dev/zero")
    (tmp_path / "loop").symlink_to("loop")
    for name, message in [
        ("pipe.mp4", "pipe or a device"),
        ("device.mp4", "pipe or a device"),
        ("loop/a.mp4", "links"),
    ]:
        with pytest.raises(SeehearError, match=message):
            getattr(seehear, tool)(tmp_path / name, **rest)


@posix_only
def test_a_pipe_named_like_a_subtitle_is_passed_over(put, tmp_path):
    os.mkfifo(tmp_path / "a.en.srt")
    assert_read("a.mp4", put("a.mp4"))


def test_a_file_that_another_process_holds_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], Path.replace

    def as_on_windows(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert write_atomically(tmp_path / "a", "whole").read_text() == "whole"
