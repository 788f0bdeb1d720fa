import os
import unicodedata

import pytest

from seehear.media.sidecars import find_sidecars

ZOOM = "GMT20260105-090000_Recording"
TEAMS = "Weekly sync-20260105_090000-Meeting Recording"


def pair(folder, media, *others):
    for name in (media, *others):
        (folder / name).touch()
    return [(sidecar.path.suffix, sidecar.language) for sidecar in find_sidecars(folder / media)]


@pytest.mark.parametrize(
    ("media", "subtitles", "language"),
    [
        (f"{ZOOM}_640x360.mp4", f"{ZOOM}.transcript.vtt", None),
        (f"{ZOOM}_gallery_1920x1080.mp4", f"{ZOOM}.cc.vtt", None),
        (f"{ZOOM}.m4a", f"{ZOOM}.transcript.vtt", None),
        (f"{TEAMS}.mp4", f"{TEAMS}-en-US.vtt", "en-US"),
        (f"{TEAMS}.mp4", "Weekly sync.vtt", None),
        ("周会-20260105_090000-会议录制.mp4", "周会.vtt", None),
        ("Talk [dQw4w9].webm", "Talk [dQw4w9].en-orig.vtt", "en-orig"),
        ("Talk [dQw4w9].f137.mp4", "Talk [dQw4w9].zh-Hans.vtt", "zh-Hans"),
        ("FILM.MP4", "film.EN.forced.vtt", "EN"),
        ("film.mkv", "film_zh.vtt", "zh"),
        (unicodedata.normalize("NFD", "Café 한글.mp4"), "CAFÉ 한글.vtt", None),
    ],
)
def test_subtitles_pair_as_programs_name_them(tmp_path, media, subtitles, language):
    assert pair(tmp_path, media, subtitles) == [(".vtt", language)]


@pytest.mark.parametrize(
    "names",
    [
        ("talk.mp4", "talk-old.srt"),
        ("talk.mp4", "talk-en.srt", "talk-en.mp4"),
        ("talk.mp4", "talk.info.json", "talk.live_chat.json"),
        (f"{ZOOM}_640x360.mp4", "GMT20260112-090000_Recording.transcript.vtt"),
        (f"{TEAMS}.mp4", "Weekly sync-20260112_090000-Meeting Recording.mp4", "Weekly sync.vtt"),
    ],
)
def test_what_may_belong_to_another_does_not_pair(tmp_path, names):
    assert pair(tmp_path, *names) == []


def test_the_two_files_of_vobsub_are_one_sidecar(tmp_path):
    assert pair(tmp_path, "a.mkv", "a.idx", "a.sub") == [(".idx", None)]


def test_a_folder_is_not_listed_anew_for_each_file_until_it_changes(tmp_path, monkeypatch):
    for number in range(50):
        (tmp_path / f"{number}.mp4").touch()
    os.utime(tmp_path, (0, 0))
    listings = []
    list_folder = os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listings.append(folder) or list_folder(folder))
    assert not any(find_sidecars(tmp_path / f"{number}.mp4") for number in range(50))
    assert 1 <= len(listings) <= 2
    assert pair(tmp_path, "7.mp4", "7.srt") == [(".srt", None)]
