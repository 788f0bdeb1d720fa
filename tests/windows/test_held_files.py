"""Windows neither replaces nor deletes a file that another process has open."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import seehear
from seehear.settings import load_settings, save_settings, settings_path
from tests.support.interfaces import cli
from tests.support.media import make_video, stamp_of

HOLD = """
import ctypes, sys
GENERIC_READ, OPEN_EXISTING = 0x80000000, 3
handle = ctypes.windll.kernel32.CreateFileW(sys.argv[1], GENERIC_READ, int(sys.argv[2]), None, OPEN_EXISTING, 0, None)
print(handle != -1, flush=True)
sys.stdin.read()
"""
SHARED_TO_READ_AND_WRITE, NOT_SHARED = 3, 0


@contextmanager
def held(path, share=SHARED_TO_READ_AND_WRITE):
    command = [sys.executable, "-c", HOLD, str(path), str(share)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"True"
        yield holder


@pytest.fixture
def video(tmp_path):
    return make_video(tmp_path / "录像.mp4", seconds=2, size=(96, 64))


def test_a_video_that_a_player_has_open_is_read(video):
    with held(video):
        assert stamp_of(seehear.video_frames(video, at=1).data["frames"][0]["path"]) == 1


def test_a_video_that_another_program_keeps_to_itself_is_named_as_such(video):
    with held(video, NOT_SHARED), pytest.raises(seehear.SeehearError, match=r"录像\.mp4.*another program"):
        seehear.video_frames(video, at=1)


def test_reading_leaves_the_video_free_to_be_deleted(video):
    seehear.video_read(video, frames=2, mode="scenes")

    video.unlink()

    assert not video.exists()


def test_a_setting_is_saved_once_a_scanner_lets_the_file_go():
    save_settings({"frames": 3})
    with held(settings_path()) as scanner:
        threading.Timer(0.5, scanner.stdin.close).start()
        save_settings({"frames": 5})

    assert load_settings().frames == 5


def test_a_frame_that_a_viewer_has_open_stops_neither_clearing_nor_the_next_read(video):
    shown, other = (frame["path"] for frame in seehear.video_frames(video, at=[0, 1]).data["frames"])
    with held(shown):
        assert cli("cache", "clear").returncode == 0
        assert not Path(other).exists()
        frames = seehear.video_frames(video, at=[0, 1]).data["frames"]

    assert [stamp_of(frame["path"]) for frame in frames] == [0, 1]


def test_an_export_over_an_open_file_is_refused_and_leaves_it_whole(video, tmp_path):
    target = tmp_path / "out" / "clip.mp4"
    target.parent.mkdir()
    target.write_bytes(b"the earlier clip")
    with held(target), pytest.raises(seehear.SeehearError, match=r"clip\.mp4.*another program"):
        seehear.video_export(video, target, start=0, end=1, overwrite=True)

    assert [(path.name, path.read_bytes()) for path in target.parent.iterdir()] == [("clip.mp4", b"the earlier clip")]
