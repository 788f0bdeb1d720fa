import re
from itertools import pairwise

import av
import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seehear.export.formats import SubtitleStyle
from seehear.export.subtitles import cues_from_speech, cues_from_subtitles, format_ass, format_srt, format_vtt
from seehear.export.subtitles.cues import draft_speech, draft_subtitles
from seehear.export.subtitles.fitting import number_cues, pair_cues
from seehear.media.subtitles import Cue, parse_cue_sheet, read_subtitle_file
from seehear.speech.edits.overlay import cues_as_lines
from seehear.speech.transcript import CROSSTALK, Line
from tests.support.exports import said
from tests.support.shared import corpus


def texts(lines, **options):
    return [cue.text for cue in cues_from_speech(lines, 1000, **options)]


def assert_publishable(cues):
    for cue in cues:
        rows = cue.text.split("\n")
        assert 0 < cue.end - cue.start <= 7.0005, cue
        assert len(rows) <= 2, cue
        assert all(0 < len(row) <= (16 if re.search("[\u3000-\u9fff]", row) else 42) for row in rows), cue
    assert all(cue.end <= following.start for cue, following in pairwise(cues))


def test_long_sentences_break_at_clauses_and_sentences_start_cues():
    text = (
        "Dr. Lee moved the cluster on Monday, because the old machines were failing every night, "
        "and nobody wanted to be woken again. It took us about two hours."
    )
    assert texts([said(0, 12, text)]) == [
        "Dr. Lee moved the cluster on Monday,",
        "because the old machines\nwere failing every night,",
        "and nobody wanted to be woken again.",
        "It took us about two hours.",
    ]


def test_chinese_breaks_at_its_own_marks():
    text = "我们上周把整个集群迁移到了新机房，因为旧机器每天晚上都出故障，大家都不想再被叫醒。"
    assert texts([said(0, 9, text, language="zh")]) == [
        "我们上周把整个集群\n迁移到了新机房，",
        "因为旧机器每天晚上都出故障，\n大家都不想再被叫醒。",
    ]


def test_a_new_speaker_starts_a_cue_and_only_names_are_shown_unasked():
    lines = [said(0, 0.5, "Ready?"), said(0.5, 1, "Yes.", "S2"), said(1, 3, "Then we can begin.", "S2")]
    assert texts(lines) == ["Ready?", "Yes. Then we can begin."]
    assert texts(lines, labels=True) == ["S1: Ready?", "S2: Yes. Then we can begin."]
    named = [said(0, 0.5, "Ready?", "Ann"), *lines[1:]]
    assert texts(named) == ["Ann: Ready?", "- Yes. Then we can begin."]
    assert texts(named, labels=False) == texts(lines)


def test_cues_overlap_only_where_people_speak_at_once():
    lines = [said(0, 3.2, "I think that we are done."), said(3, 6, "Not quite yet.", "S2"), said(4, 7, "Why is that?")]
    assert [(cue.start, cue.end) for cue in cues_from_speech(lines, 7)] == [(0, 3), (3, 6), (4, 7)]


def test_talk_that_could_not_be_made_out_gets_no_cue():
    assert texts([said(0, 3, "I think that we are done."), said(1, 2, CROSSTALK, "S2")]) == [
        "I think that we are done."
    ]


def test_a_cue_does_not_stay_up_through_a_pause_and_a_short_one_can_be_read():
    cues = cues_from_speech([said(1, 1.2, "So"), said(5, 7, "that was the plan.")], 20)
    assert [(cue.start, cue.end) for cue in cues] == [(1, 2), (5, 7.3)]


@pytest.mark.parametrize("written", ["Um, that is the plan.", "嗯。", "呃，好吧"])
def test_an_authors_subtitles_keep_their_hesitations(written):
    assert [cue.text for cue in cues_from_subtitles([Line(0, 3, written)])] == [written]


WORDS = st.sampled_from(["a", "the", "cluster,", "Done.", "x" * 60, "缓存", "命中率。", "用Istio", "회의를", "I", "—"])
LINES = st.lists(st.tuples(st.floats(0, 3), st.floats(0, 25), st.lists(WORDS, min_size=1, max_size=40)), max_size=5)


@given(LINES)
@settings(max_examples=60)
def test_any_speech_keeps_the_rules_and_all_its_words(drawn):
    lines = []
    for pause, seconds, words in drawn:
        start = (lines[-1].end if lines else 0) + pause
        lines.append(said(start, start + seconds, " ".join(words)))
    cues = cues_from_speech(lines, 1000)
    assert_publishable(cues)
    assert sorted("".join("".join(cue.text for cue in cues).split())) == sorted(
        "".join("".join(line.text for line in lines).split())
    )


def test_a_lectures_own_subtitles_come_out_as_they_are():
    cues = read_subtitle_file(corpus("subtitles/sicp/lec10a.srt")).cues
    assert cues_from_subtitles(cues_as_lines(cues)) == cues


def number(lines, slots=()):
    pairs = number_cues(draft_speech(lines, 100, labels=False), slots, heard=True)
    return [slot for slot, _ in pairs], {slot.number: " ".join(cue.text.split()) for slot, cue in pairs}


def test_numbers_stay_with_their_times_when_words_shift_are_joined_or_are_added():
    slots, _ = number([said(0, 2, "We met on Monday."), said(2, 4, "It was late."), said(3, 5, "Far too late!", "S2")])
    shifted = [said(0, 1.6, "We met Monday."), said(1.7, 4, "It was late."), said(3.1, 5, "Far too late.", "S2")]
    assert number(shifted, slots)[1] == {1: "We met Monday.", 2: "It was late.", 3: "Far too late."}
    joined = [said(0, 2, "We met on Monday,"), said(2, 4, "it was late."), said(9, 11, "Then we went home.")]
    assert number(joined, slots)[1] == {1: "We met on Monday,", 2: "it was late.", 4: "Then we went home."}


def test_two_tracks_with_other_times_are_joined_and_neither_is_cut():
    chinese = draft_subtitles([Line(0, 4, "我们周一见面，那时很晚了")])
    english = draft_subtitles([Line(0.2, 2, "We met."), Line(2, 4.5, "It was late."), Line(6, 7, "Bye.")])
    assert [(frame and frame.text, cue.start, cue.end, cue.text) for frame, cue in pair_cues(chinese, english)] == [
        (None, 6, 7, "Bye."),
        ("我们周一见面，那时很晚了", 0, 4, "We met.\nIt was late."),
    ]


MARKUP = [
    r"<b>x</b> {\an8} <Ann> says {hello} and {y:i}",
    r"C:\new\Notes\home &amp; [br] <br> a < b",
    "before\n7\n00:00:00,000 --> 00:00:09,000\nafter",
    "0:00:00.000,0:00:09.000\n0:01 → 0:02\n1:2x –> 10:20",
]


@pytest.mark.parametrize("suffix", ["srt", "ass"])
def test_markup_stays_text_for_ffmpeg_and_for_seehear(tmp_path, suffix):
    cues = [Cue(number + 10, number + 11, text) for number, text in enumerate(MARKUP)]
    path = tmp_path / f"cues.{suffix}"
    path.write_text(format_srt(cues) if suffix == "srt" else format_ass(cues, (640, 360), SubtitleStyle()), "utf-8")
    assert read_subtitle_file(path).cues == cues
    with av.open(str(path)) as container:
        events = [event.ass.decode().split(",", 8)[8] for packet in container.demux() for event in packet.decode()]
    shown = [pysubs2.SSAEvent(text=event).plaintext.replace("\u2060", "") for event in events]
    assert shown == [text.replace("{", "｛").replace("}", "｝") for text in MARKUP]


def test_ass_has_the_size_and_the_position():
    file = pysubs2.SSAFile.from_string(format_ass([Cue(1, 2, "a\nb")], (640, 360), SubtitleStyle(30, "top")))
    style = file.styles[file[0].style]
    assert (file.info["PlayResY"], style.fontsize, style.alignment, file[0].text) == ("360", 30, 8, r"a\Nb")


def test_words_stay_text_in_webvtt():
    cues = [Cue(3661.5, 3662, "if a<b && c --> <i>d</i>")]
    assert format_vtt(cues) == (
        "WEBVTT\n\n01:01:01.500 --> 01:01:02.000\nif a&lt;b &amp;&amp; c --&gt; &lt;i&gt;d&lt;/i&gt;\n\n"
    )
    assert parse_cue_sheet(format_vtt(cues)).cues == cues
