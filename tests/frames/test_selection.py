import random

import pytest
from PIL import ImageDraw, ImageFont

from seehear import SeehearError
from seehear.frames import scans
from seehear.frames.screen_changes import find_changes
from seehear.frames.selection import FrameRequest, select_frames
from seehear.frames.shots import find_shots
from seehear.frames.stills import save_sheet
from seehear.media import video as decoding
from seehear.sources.resolution import open_source
from seehear.timecode import Span
from tests.support.media import DEMO, make_video, pixels_of, slide, stamp_of
from tests.support.shared import corpus


def picked(path, count, mode="even", span=None):
    source = open_source(path)
    return select_frames(source, FrameRequest(span or Span(0, source.info.duration), count, mode))


def times_of(result):
    return [frame.time for frame in result.frames]


def slides(path, starts, seconds):
    pictures = [
        slide(f"Slide {number}", "abcdefgh"[number % 8] * 12, size=(320, 180)) for number in range(len(starts) + 1)
    ]
    return make_video(path, seconds=seconds, draw=lambda time: pictures[sum(time >= start for start in starts)])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_even_takes_the_keyframe_nearest_each_centre(tmp_path, name):
    result = picked(make_video(tmp_path / name, seconds=14, gop=20, size=(160, 96)), 3)
    assert times_of(result) == [stamp_of(frame.path) for frame in result.frames] in ([2, 6, 12], [2, 8, 12])


def test_even_takes_the_exact_centre_of_a_slot_without_a_keyframe(tmp_path):
    result = picked(make_video(tmp_path / "a.mp4", seconds=6, gop=50, size=(160, 96)), 4, span=Span(1.5, 5.5))
    assert times_of(result) == [stamp_of(frame.path) for frame in result.frames] == [2, 3, 4, 5]


def test_a_clip_with_fewer_frames_than_asked_gives_each_once(tmp_path):
    assert times_of(picked(make_video(tmp_path / "a.mp4", seconds=0.3), 12)) == [0, 0.1, 0.2]


def test_scenes_gives_every_shot_one_frame_however_short(tmp_path):
    result = picked(slides(tmp_path / "a.mp4", [1, 2, 3], 20), 12, "scenes")
    assert result.cuts == [1, 2, 3]
    assert [min(int(time), 3) for time in times_of(result)] == [0, 1, 2, 3]


def test_scenes_spreads_few_frames_over_many_shots(tmp_path):
    result = picked(slides(tmp_path / "a.mp4", range(1, 9), 9), 3, "scenes")
    assert (len(result.cuts), [time // 3 for time in times_of(result)]) == (8, [0, 1, 2])


@pytest.mark.parametrize(
    ("path", "cuts"),
    [("scenes/bikes.mp4", [1.2, 3.04, 5.48, 7.48, 9.68]), ("mediarecorder/firefox55nightly.webm", [])],
)
def test_cuts_in_real_footage_match_the_reference(path, cuts):
    assert picked(corpus(f"video/{path}"), 0, "scenes").cuts == cuts


def test_the_demo_has_three_slide_changes_in_both_modes():
    source, span = open_source(DEMO), Span(0, 30)
    changes = find_changes(source, span).changes
    assert find_shots(source, span).cuts == [change.began for change in changes] == [6.2, 13.2, 24.5]


def test_changes_catches_a_toast_in_a_heavily_compressed_recording(tmp_path):
    page = slide(size=(960, 540))
    for row in range(30):
        words = "".join(random.Random(row).choices("etaoin shrdlu", k=90))
        ImageDraw.Draw(page).text((10, 16 * row), words, "black", ImageFont.load_default(13))

    def draw(time):
        image = page.copy()
        if time % 1 < 0.5:
            image.paste("black", (20, 500, 28, 516))
        if 3 <= time < 4:
            image.paste("green", (700, 460, 940, 520))
        return image

    result = picked(make_video(tmp_path / "a.mp4", seconds=7, draw=draw, codec_options={"crf": "33"}), 12, "changes")
    opening, toast, gone = result.frames
    assert (opening.time, opening.box, int(toast.time), int(gone.time)) == (0, None, 3, 4)
    assert toast.box == pytest.approx((700, 460, 240, 60), abs=16)
    assert pixels_of(toast.path)[490, 800, 0] < 30


def test_a_slowly_typed_line_is_one_change(tmp_path):
    def draw(time):
        image, typed = slide(size=(640, 360)), "git commit --message done"[: int(time * 5)]
        ImageDraw.Draw(image).text((40, 100), typed, "black", ImageFont.load_default(16))
        return image

    (change,) = picked(make_video(tmp_path / "a.mp4", seconds=7, draw=draw), 12, "changes").changes
    assert change.began < 1.5 < 4.5 < change.time
    assert change.box == pytest.approx((40, 102, 195, 18), abs=16)


class Stop(Exception):  # noqa: N818
    pass


@pytest.mark.parametrize("find", [find_shots, find_changes])
@pytest.mark.slow
def test_a_stopped_scan_resumes_with_nothing_lost_or_doubled(tmp_path, monkeypatch, find):
    monkeypatch.setattr(scans, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(decoding, "_HEARTBEAT_SECONDS", 0)
    starts = list(range(2, 24, 2))
    source, span, reached = open_source(slides(tmp_path / "a.mp4", starts, 24)), Span(0, 24), []

    def starts_in(found):
        return found.cuts if find is find_shots else [change.began for change in found.changes]

    def stop(found):
        if len(starts_in(found)) >= 5:
            raise Stop

    with pytest.raises(Stop):
        find(source, span, on_partial=stop)
    found = find(source, span, on_partial=lambda found: reached.append(len(starts_in(found))))
    assert min(reached) >= 5
    assert starts_in(found) == starts


def test_frames_are_taken_once_and_again_only_when_their_cache_is_damaged(tmp_path, home):
    video = make_video(tmp_path / "a.mp4", seconds=4)
    first = picked(video, 2)
    sheet, path = save_sheet(open_source(video), first.frames), first.frames[1].path
    whole, written = {file: file.read_bytes() for file in (sheet, path)}, path.stat().st_ino
    assert (picked(video, 2), path.stat().st_ino) == (first, written)
    for damaged in ([path], [sheet], list(home.glob("cache/media/*/results/*.json"))):
        for file in damaged:
            file.write_bytes(file.read_bytes()[:40])
        assert picked(video, 2) == first
        assert save_sheet(open_source(video), first.frames) == sheet
        assert {file: file.read_bytes() for file in whole} == whole


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.webm", "a.avi"])
@pytest.mark.slow
def test_seeded_damage_gives_frames_or_a_clear_error(tmp_path, name):
    whole = make_video(tmp_path / name, seconds=3, size=(96, 64), gop=10, audio=True).read_bytes()
    read = 0
    for seed in range(30):
        dice, data = random.Random(seed), bytearray(whole)
        for _ in range(dice.choice([1, 20, 200])):
            data[dice.randrange(len(data))] = dice.randrange(256)
        path = tmp_path / f"{seed}{name}"
        path.write_bytes(data[: dice.randrange(1, len(data))] if seed % 3 == 0 else data)
        try:
            read += bool(picked(path, 3, dice.choice(["even", "scenes", "changes"])).frames)
        except SeehearError as error:
            assert error.code in ("not_media", "damaged_media", "no_video", "too_large")
    assert read >= 10
