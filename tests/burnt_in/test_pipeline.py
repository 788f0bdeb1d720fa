import subprocess
import sys

import pytest
from PIL import Image

from seehear.burnt_in import pipeline
from seehear.burnt_in.pipeline import add_burnt_in
from seehear.sources.resolution import open_source
from seehear.sources.subtitles import Subtitles, subtitles_of
from seehear.timecode import Span
from tests.support.burnt_in import LINES, SIZE, footage, make_subtitled, subtitled, write
from tests.support.media import make_video, slide
from tests.support.shared import corpus

SENTENCES = ["Caches keep hot data near", "Eviction frees some room", "Writes go straight through", "Measure first"]


def cues_of(path, mode="auto", span=None):
    return [cue for track in add_burnt_in(open_source(path), Subtitles(), span, mode).tracks for cue in track.cues]


def assert_shows(cues, lines):
    assert [cue.text for cue in cues] == [text for _, _, text in lines]
    times = [time for start, end, _ in lines for time in (start, end)]
    assert [time for cue in cues for time in (cue.start, cue.end)] == pytest.approx(times, abs=0.11)


def plain(colour):
    return lambda time: Image.new("RGB", SIZE, colour)


def ticker(time):
    return write(footage(time), " * ".join(SENTENCES), (640 - 90 * time, 352), anchor="ld", size=18)


def danmaku(time):
    picture = footage(time)
    for row, text in enumerate(SENTENCES * 2):
        write(picture, text, ((900 + 230 * row - 140 * time) % 900 - 130, 250 + 30 * (row % 4)))
    return picture


def watermark(time):
    return write(write(footage(time), "@bridge_travel"), "NEWS 24", (630, 300), anchor="rd")


def clock(time):
    return write(footage(time), f"REC 00:12:{int(time) + 17}")


def toasts(time):
    return subtitled([(1, 3, "Draft saved"), (6, 8, "Could not send the invoice")], lambda _: slide("Invoices"))(time)


def captioned_slides(time):
    number = int(time // 2.5)
    picture = slide(["Caching", "Room to spare", "Writing", "Summary"][number])
    return write(picture, SENTENCES[number], ink="black", outline=0)


def terminal(time):
    rows = [
        f"$ make {SENTENCES[row % 4].lower()} --jobs {row} --keep-going" for row in range(int(time), int(time) + 12)
    ]
    picture = plain("black")(time)
    for number, row in enumerate(rows):
        write(picture, row, (10, 28 * number + 30), anchor="ld", outline=0)
    return picture


def test_the_lines_of_a_real_film_are_read_without_its_logo():
    [track] = add_burnt_in(open_source(corpus("burnt_in/hardsubs_zh_commentary.mp4")), Subtitles()).tracks
    assert (track.origin, track.language) == ("burnt-in", "zh")
    assert [cue.text for cue in track.cues] == [
        "耶稣也留不住他 我说的",
        "这句话当时也是红遍网络 被各种段子模仿",
        "到现在依然经久不息",
        "这些片段中 有你喜欢的么",
    ]


@pytest.mark.parametrize(
    "draw",
    [
        subtitled(),
        subtitled(ground=plain("white")),
        subtitled(ground=plain("white"), ink="black", outline=0),
        subtitled(ground=ticker, place=(320, 320), ink="yellow"),
        subtitled(ground=lambda time: write(footage(time), "NEWS 24", (630, 340), anchor="rd", size=16)),
        subtitled(ground=lambda time: write(plain("black")(time), SENTENCES[0] * 3, ink="#505050", size=16)),
    ],
    ids=["footage", "white on white", "dark on white", "over a ticker", "beside a logo", "over dim text"],
)
def test_each_line_is_one_cue_however_short_or_like_the_last(tmp_path, draw):
    assert_shows(cues_of(make_video(tmp_path / "film.mp4", seconds=9, draw=draw)), LINES)


@pytest.mark.parametrize("draw", [ticker, danmaku, watermark, clock, toasts, captioned_slides, terminal])
@pytest.mark.slow
def test_other_text_makes_no_track(tmp_path, draw):
    assert cues_of(make_video(tmp_path / "film.mp4", seconds=10, draw=draw)) == []


def test_a_lecture_without_subtitles_loads_no_model():
    script = """
import sys, seehear.burnt_in.pipeline as pipeline, seehear.sources.resolution as sources
print(pipeline.locate_subtitles(sources.open_source(sys.argv[1])), "onnxruntime" in sys.modules)"""
    command = [sys.executable, "-c", script, corpus("lectures/lecture_gis.mp4")]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() == "None False"


def test_on_finds_lines_that_stand_at_the_top_left(tmp_path):
    film = make_video(tmp_path / "film.mp4", seconds=6, draw=subtitled(LINES[:4], place=(30, 60), anchor="ld"))
    assert cues_of(film) == []
    assert_shows(cues_of(film, "on"), LINES[:4])


def test_the_picture_is_searched_beside_other_subtitles_only_when_on(tmp_path):
    source = open_source(make_subtitled(tmp_path / "film.mkv", subtitles={"eng": LINES}))
    origins = {
        mode: [each.origin for each in add_burnt_in(source, subtitles_of(source), mode=mode).tracks]
        for mode in ("auto", "on")
    }
    assert origins == {"auto": ["embedded"], "on": ["embedded", "burnt-in"]}


def test_a_stopped_reading_resumes_and_keeps_whole_the_lines_at_the_borders_of_chunks(tmp_path, monkeypatch):
    lines = [(4 * number + 0.5, 4 * number + 3.5, SENTENCES[number % 4]) for number in range(16)]
    lines[-2:] = [(56.5, 59.9, "Just before the border"), (59.9, 62.0, "Just after it")]
    changes = sorted({0, *(time for line in lines for time in line[:2])})
    film = make_subtitled(tmp_path / "film.mp4", lines, plain("navy"), times=changes)
    chunks = []
    read_band = pipeline.read_band
    monkeypatch.setattr(pipeline, "read_band", lambda *given: chunks.append(1) or read_band(*given))
    assert_shows(cues_of(film, span=Span(0, 10)), lines[:3])
    assert len(chunks) < 3
    assert_shows(cues_of(film), lines)
    assert len(chunks) == 3


def test_a_phone_video_is_read_upright(tmp_path):
    draw = subtitled()
    film = make_video(tmp_path / "a.mp4", seconds=9, draw=lambda time: draw(time).rotate(-90, expand=True), rotation=90)
    assert_shows(cues_of(film), LINES)


@pytest.mark.parametrize("size", [(2, 2), (2, 400), (400, 2)])
@pytest.mark.parametrize("mode", ["auto", "on"])
def test_a_picture_too_small_for_text_has_no_track(tmp_path, size, mode):
    assert cues_of(make_video(tmp_path / "a.mp4", size=size), mode) == []
