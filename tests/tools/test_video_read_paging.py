import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seehear
from seehear.context import Call, Caller, calling
from seehear.frames.selection import FrameSelection
from seehear.frames.stills import SavedFrame
from seehear.mcp.calls import as_reply
from seehear.ocr.doubts import PictureText
from seehear.operations import ResultBudget
from seehear.operations.budget import text_tokens
from seehear.operations.paging import Section, cursor_text, fill_page, number_items, parse_cursor
from seehear.settings import load_settings
from seehear.sources.resolution import open_source
from seehear.speech.transcript import Line, Transcript
from seehear.timecode import Span
from seehear.tools.video_read.options import ReadOptions
from seehear.tools.video_read.pipeline import MediaContents
from seehear.tools.video_read.sections import list_sections
from tests.support.media import make_audio, make_video

seeded = settings(max_examples=60)


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecture")
    for language, words in (
        ("en", "the quick brown fox jumps over a dog"),
        ("zh", "今天我们讲一讲怎样读懂一段很长的视频"),
    ):
        cues = (
            f"{n + 1}\n00:00:{n // 100:02},{n % 100:02}0 --> 00:00:09,000\n#{language}{n}# {words}\n"
            for n in range(400)
        )
        (folder / f"a.{language}.srt").write_text("\n".join(cues), encoding="utf-8")
    return make_video(folder / "a.mkv", seconds=8, chapters=[(n / 8, n / 8 + 0.1, f"#chapter{n}#") for n in range(60)])


@pytest.mark.parametrize(("tokens", "chars"), [(9000, 12000), (1500, 12000), (9000, 2000)])
def test_following_the_next_call_shows_everything_once_within_the_budget(lecture, configure, tokens, chars):
    configure(max_result_tokens=tokens, max_text_chars=chars)
    arguments, texts, images = {"path": lecture, "frames": 40, "width": 64}, [], 0
    while arguments:
        with calling(Call(Caller("mcp"))):
            result = seehear.video_read(**arguments)
        blocks = as_reply(result, load_settings()).content
        assert (blocks[0].text, len(blocks) - 1) == (result.text, len(result.images))
        texts.append(result.text)
        images += len(result.images)
        footer = re.search(r"Not shown yet: .* Next page: video_read\((.*)\)$", result.text)
        arguments = footer and eval(f"dict({footer[1]})")
    marks = re.findall(r"#\w+#", "".join(texts))
    assert len(texts) > 2
    assert len(marks) == len(set(marks)) == 860
    assert [sum(frame["path"] in text for text in texts) for frame in result.data["frames"]] == [1] * 40
    assert images == 1


def test_python_gets_everything_at_once(lecture):
    result = seehear.video_read(lecture, frames=0)
    assert (len(re.findall(r"#\w+#", result.text)), result.data["cursor"]) == (860, None)


@seeded
@given(
    lists=st.lists(
        st.tuples(
            st.lists(st.tuples(st.sampled_from("a字"), st.integers(0, 400)), max_size=25), st.booleans(), st.booleans()
        ),
        max_size=5,
    ),
    tokens=st.integers(100, 1000),
    chars=st.integers(200, 2000),
)
def test_pages_of_any_lists_fit_keep_their_order_and_count_what_is_left(lists, tokens, chars):
    marks = [[f"#{key}:{index}#" for index in range(len(items))] for key, (items, _, _) in enumerate(lists)]
    sections = [
        Section(
            f"s{key}",
            f"kind {key % 2}",
            number_items(mark + letter * count for mark, (letter, count) in zip(marks[key], items, strict=True)),
            "Heading:",
            lead,
            foreign,
        )
        for key, (items, lead, foreign) in enumerate(lists)
    ]
    cursor, seen, left = "", [], sum(map(len, marks))
    while left:
        page = fill_page(sections, parse_cursor(cursor), ResultBudget(tokens, chars))
        shown = re.findall(r"#\d+:\d+#", page.text)
        assert (len(page.text) <= chars, text_tokens(page.text) <= tokens, bool(shown)) == (True, True, True)
        cursor, seen, left = cursor_text(page.positions), seen + shown, left - len(shown)
        assert sum(page.left.values()) == left
    assert [[mark for mark in seen if mark.startswith(f"#{key}:")] for key in range(len(lists))] == marks


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return open_source(make_audio(tmp_path_factory.mktemp("sound") / "a.wav"))


@seeded
@given(
    said=st.lists(st.tuples(st.sampled_from([0, 0.0004, 0.5, 3]), st.integers(1, 3)), min_size=1, max_size=40),
    steps=st.lists(st.floats(0.1, 20), max_size=6),
    timeline=st.booleans(),
)
def test_a_transcript_that_grows_and_changes_its_labels_shows_each_line_once(sound, said, steps, timeline):
    lines, time, span = [], 0, Span(0, 200)
    for number, (gap, speaker) in enumerate(said):
        time += gap
        lines.append(Line(time, time + 0.4, f"#{number}# some words", f"S{speaker}"))
    frames = [SavedFrame(time, Path(f"{time}.jpg"), 64, 48) for time in (0, 3, 6.5, 30)]
    texts = [f"@{number}@ on screen" for number in range(4)]
    positions, seen, screens = {}, [], []
    for turn, reached in enumerate([*(sum(steps[: n + 1]) for n in range(len(steps))), *[200] * 40]):
        covered = Span(0, reached)
        known = [replace(line, speaker="S1") if turn % 2 else line for line in lines if line.start < covered.end]
        contents = MediaContents(sound, ReadOptions(timeline=timeline), span, ["transcript"] if reached < 200 else [])
        contents.selection, contents.texts = FrameSelection(frames), list(map(PictureText, texts))
        contents.transcript = Transcript(span, tuple(known), (covered,), diarized=True)
        page = fill_page(list_sections(contents, positions, {}), positions, ResultBudget(chars=1500))
        screens += re.findall(r"@(\d)@", page.text)
        positions, seen = page.positions, seen + re.findall(r"#(\d+)#", page.text)
        if reached == 200 and not page.left:
            break
    assert sorted(map(int, seen)) == list(range(len(said)))
    assert screens == list("0123")
