import math
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from seehear.frames.cells import find_differing_cells
from seehear.frames.insets import InsetFinder
from seehear.frames.shots import find_shots, sample_shots
from seehear.geometry import Rect
from seehear.sources.resolution import open_source
from seehear.timecode import Span
from tests.support.lectures import (
    WEBCAM,
    draw_lecture,
    draw_test_run,
    make_lecture,
    make_terminal_recording,
    scenery,
    speaker,
)
from tests.support.media import make_video, slide
from tests.support.shared import corpus

LECTURE_SPANS = [[(0, 6), (9, 12)], [(6, 9)], [(12, 15)]]
BLACK = Image.new("RGB", (640, 360))


def shots_of(path, **options):
    source = open_source(path)
    return find_shots(source, Span(0, source.info.duration), **options)


def samples_of(path):
    source = open_source(path)
    return list(sample_shots(source, Span(0, source.info.duration)))


def spans_of(found):
    return [[(span.start, span.end) for span in shot.spans] for shot in found.shots]


def pan(seed, time, speed=60):
    return scenery(seed).crop((round(speed * time), 0, round(speed * time) + 640, 360))


def mix(first, second, share):
    return Image.blend(first, second, min(max(share, 0), 1))


@pytest.mark.parametrize(
    ("sway", "corner"),
    [
        (lambda time: math.sin(3 * time), WEBCAM[:2]),
        (lambda time: int(time / 1.3) % 3 - 1, (500, 0)),
        (lambda time: math.sin(5 * time), (490, 130)),
    ],
    ids=["always moving", "mostly still", "not in a corner"],
)
def test_a_slide_that_builds_up_and_returns_is_one_shot_beside_a_webcam(tmp_path, sway, corner):
    found = shots_of(make_lecture(tmp_path / "a.mp4", draw=lambda time: draw_lecture(time, sway, corner)))
    assert (spans_of(found), found.cuts) == (LECTURE_SPANS, [6, 9, 12])
    assert 4 <= found.shots[0].time < 6


def test_cuts_inside_the_webcam_make_no_new_slide(tmp_path):
    def draw(time):
        picture = draw_lecture(time)
        picture.paste(pan(int(time / 1.7), time).resize(WEBCAM[2:]), WEBCAM[:2])
        return picture

    assert spans_of(shots_of(make_lecture(tmp_path / "a.mp4", draw=draw))) == LECTURE_SPANS


def test_a_webcam_over_a_title_band_is_known_at_its_first_move(tmp_path):
    def draw(time):
        picture = slide("Agenda")
        picture.paste("navy", (0, 0, 640, 70))
        picture.paste(speaker(int(time) % 2), (500, 0))
        return picture

    assert shots_of(make_video(tmp_path / "a.mp4", seconds=4, draw=draw)).cuts == []


@pytest.mark.parametrize(("left", "decimals"), [(460, 0), (10, 1), (260, 0)])
def test_a_clock_at_the_edge_makes_no_shot(tmp_path, left, decimals):
    def draw(time):
        picture = slide("Agenda")
        clock = f"0:{time + 10:.{decimals}f}"
        ImageDraw.Draw(picture).text((left, 315), clock, "black", ImageFont.load_default(36))
        return picture

    assert shots_of(make_video(tmp_path / "a.mp4", seconds=8, draw=draw)).cuts == []


@pytest.mark.parametrize("ground", ["white", "black"])
def test_scrolling_output_is_no_webcam(ground):
    finder = InsetFinder((80, 45))
    greys = [np.asarray(draw_test_run(tick / 5, ground).convert("L").reduce(4)) for tick in range(40)]
    for tick, (before, grey) in enumerate(pairwise(greys)):
        disregarded = finder.feed(tick / 5, before, grey, find_differing_cells(before, grey))
    assert (finder.boxes, disregarded.any()) == ([], False)


def test_colours_of_the_same_brightness_are_distinct(tmp_path):
    colours = ["red", "green", "navy", "red"]
    video = make_video(tmp_path / "a.mp4", seconds=8, draw=lambda time: slide(background=colours[int(time / 2)]))
    assert spans_of(shots_of(video)) == [[(0, 2), (6, 8)], [(2, 4)], [(4, 6)]]


def test_an_ignored_area_makes_no_shot(tmp_path):
    def draw(time):
        picture = slide("Agenda" if time < 4 else "Results")
        picture.paste(scenery(int(time)).crop((0, 0, 400, 200)), (120, 140))
        return picture

    video = make_video(tmp_path / "a.mp4", seconds=6, draw=draw)
    assert shots_of(video).cuts == [1, 2, 3, 4, 5]
    assert shots_of(video, ignore=[Rect(120, 140, 400, 200)]).cuts == [4]


def test_slides_that_differ_in_one_digit_are_distinct_and_a_pointer_makes_none(tmp_path):
    def draw(time):
        picture = slide(f"Step {'35689'[int(time / 2)]}", "Mix well")
        left = 300 + 60 * (int(time / 0.7) % 4)
        ImageDraw.Draw(picture).polygon([(left, 250), (left, 266), (left + 10, 262)], "black")
        return picture

    assert shots_of(make_video(tmp_path / "a.mp4", seconds=10, draw=draw)).cuts == pytest.approx([2, 4, 6, 8], abs=0.21)


@pytest.mark.parametrize("seconds", [0.5, 1.5, 3])
def test_dissolving_slides_are_taken_whole(tmp_path, seconds):
    first, second = slide("Agenda", "Sales are up"), slide("Agenda", "Costs went down")
    video = make_video(tmp_path / "a.mp4", seconds=7, draw=lambda time: mix(first, second, (time - 2) / seconds))
    found = shots_of(video)
    (cut,) = found.cuts
    assert found.shots[0].time <= 2.1 < cut <= 2 + seconds <= found.shots[1].time + 0.1


@pytest.mark.parametrize("dark_seconds", [0, 2])
def test_a_fade_through_black_is_one_cut_and_no_frame_is_dark(tmp_path, dark_seconds):
    def draw(time):
        light = min(time, abs(time - 3 - dark_seconds / 2) - dark_seconds / 2) / 0.5
        return mix(BLACK, pan(1 + (time > 3), time), light)

    found = shots_of(make_video(tmp_path / "a.mp4", seconds=6 + dark_seconds, fps=20, draw=draw))
    assert found.cuts == [pytest.approx(3 + dark_seconds, abs=0.2)]
    assert 0.5 <= found.shots[0].time <= 2.5
    assert found.shots[1].time >= 3.5 + dark_seconds


def test_a_speaker_who_pauses_is_one_shot_and_is_known_again_after_a_slide(tmp_path):
    def draw(time):
        moving_time = sum(min(max(time - start, 0), 0.8) for start in range(0, 12, 2))
        return slide("Results") if 6 <= time < 8 else speaker(math.sin(2 * moving_time), (640, 360))

    assert spans_of(shots_of(make_video(tmp_path / "a.mp4", seconds=12, draw=draw))) == [[(0, 6), (8, 12)], [(6, 8)]]


def test_a_terminal_is_taken_just_before_it_is_cleared(tmp_path):
    found = shots_of(make_terminal_recording(tmp_path / "a.mp4"))
    assert found.cuts == [3]
    assert 2 <= found.shots[0].time < 3
    assert found.shots[1].time >= 5


def test_slides_stored_as_one_frame_each_are_all_found(tmp_path):
    video = make_video(tmp_path / "a.mkv", times=[0, 20, 21, 90], draw=lambda time: slide(f"{time} apples"))
    assert [shot.time for shot in shots_of(video).shots] == [0, 20, 21, 90]


@pytest.mark.parametrize("size", [(2, 2), (16, 400), (1000, 6)])
def test_pictures_of_odd_shapes_have_their_shots(tmp_path, size):
    video = make_video(tmp_path / "a.mp4", draw=lambda time: Image.new("RGB", size, "white" if time < 1 else "gray"))
    assert shots_of(video).cuts == [1]


def test_samples_are_the_final_slides_in_order(tmp_path):
    samples = samples_of(make_lecture(tmp_path / "a.mp4"))
    assert [sample.span for sample in samples] == [Span(0, 6), Span(6, 9), Span(9, 12), Span(12, 15)]
    expected = draw_lecture(samples[0].time).resize((224, 224), Image.Resampling.BILINEAR)
    assert samples[0].time >= 4
    assert np.abs(np.asarray(samples[0].image, int) - np.asarray(expected)).mean() < 3


def test_a_long_shot_is_sampled_again_as_it_changes(tmp_path):
    video = make_video(tmp_path / "a.mp4", seconds=13, draw=lambda time: pan(1, time))
    assert (len(shots_of(video).shots), len(samples_of(video))) == (1, 4)


def test_a_quick_fade_from_footage_to_a_slide_gives_two_bright_frames(tmp_path):
    def draw(time):
        return mix(BLACK, pan(1, time, 20) if time < 3 else slide("Bars", background="teal"), abs(time - 3) / 0.4)

    found = shots_of(make_video(tmp_path / "a.mp4", seconds=6, fps=25, draw=draw))
    assert found.cuts == [pytest.approx(3, abs=0.2)]
    assert [abs(shot.time - 3) >= 0.4 for shot in found.shots] == [True, True]


def test_each_shot_of_real_footage_gets_a_frame_inside_it():
    shots = shots_of(corpus("video/scenes/bikes.mp4")).shots
    assert [sum(shot.time >= cut for cut in (1.2, 3.04, 5.48, 7.48, 9.68)) for shot in shots] == list(range(6))
