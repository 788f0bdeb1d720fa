from dataclasses import replace

import pytest

from seehear.media.subtitles import Cue
from seehear.speech.rewording import reword_lines
from seehear.speech.transcript import CROSSTALK, Line, Word, estimate_words


def said(start, end, text, speaker="S1", language="zh", confidence=0.9):
    words = tuple(replace(word, confidence=confidence) for word in estimate_words(text, start, end))
    return Line(start, end, text, speaker, language, words)


def texts(lines, *cues):
    return [line.text for line in reword_lines(lines, [Cue(*cue) for cue in cues])]


RIGHT = said(0, 3, "今天我们去看大桥。")
SHOWN = (0, 3, "今天我们去看大桥")


def test_lines_take_the_wording_and_keep_their_times_speakers_and_punctuation():
    lines = [said(0.2, 2, "这个设置品，很贵。"), said(2.1, 4, "你的IDL是什么？", "S2")]
    first, second = reword_lines(lines, [Cue(0, 4.2, "这个奢侈品很贵 你的idea是什么")])
    assert (first.text, second.text) == ("这个奢侈品，很贵。", "你的idea是什么？")
    assert [(line.start, line.end, line.speaker) for line in (first, second)] == [(0.2, 2, "S1"), (2.1, 4, "S2")]
    assert [word.start for word in first.words] == [word.start for word in lines[0].words]


def test_missed_words_are_added_and_a_stutter_is_left_out():
    lines = [said(0, 3, "我我们去大桥。")]
    assert texts(lines, (0, 3, "我们去看大桥吧")) == ["我们去看大桥吧。"]


def test_the_spoken_row_of_a_bilingual_cue_counts():
    cue = (0, 3, "我们用哈希表\nWe use a hash table")
    assert texts([said(0, 3, "我们用哈西表。")], cue) == ["我们用哈希表。"]
    assert texts([said(0, 3, "We use a cash table.", language="en")], cue) == ["We use a hash table."]


def test_a_space_that_ocr_lost_stays():
    lines = [said(0, 3, "You can use a smartphone for it.", language="en")]
    assert texts(lines, (0, 3, "you can use asmartphone\nfor it")) == [lines[0].text]


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (said(0, 3, "Tickets cost 45 yuan each.", language="en"), "门票每人45元"),
        (said(0, 3, "今天我们来讲一下怎么在家里做红烧肉。"), "红烧肉的做法"),
        (said(0, 3, "我哋今日唔去睇大桥喇。", language="yue"), "我们今天不去看大桥了"),
    ],
    ids=["translation", "caption", "Mandarin for Cantonese"],
)
def test_what_is_not_being_said_changes_nothing(line, shown):
    assert reword_lines([line], [Cue(0, 3, shown)]) == [line]


@pytest.mark.parametrize(
    ("line", "shown", "expected"),
    [
        (said(3, 5, "很顺强吧。", confidence=0.3), "那是专业课", "那是专业课。"),
        (said(3, 5, "门票多少钱？"), "三天以后", "门票多少钱？"),
        (said(3, 5, "How much?", language="en", confidence=0.3), "多少钱", "How much?"),
        (Line(3, 5, CROSSTALK, "S2", words=(Word(3, 5, CROSSTALK),)), "能找到吗", "能找到吗"),
    ],
    ids=["misheard", "caption", "translation", "crosstalk"],
)
def test_among_cues_that_agree_one_that_does_not_replaces_only_what_was_heard_badly(line, shown, expected):
    assert texts([RIGHT, line], SHOWN, (3, 5, shown)) == [RIGHT.text, expected]


def test_a_line_that_lingers_from_before_the_clip_is_not_put_into_the_next():
    assert texts([RIGHT], (0, 0.9, "耶稣也留不住他"), (0.9, 3, SHOWN[2])) == [RIGHT.text]


def test_clear_speech_that_has_no_subtitle_stays():
    lines = [RIGHT, said(1, 3, "别忘了带上证件。", "S2")]
    assert texts(lines, SHOWN) == [line.text for line in lines]


def test_words_that_a_subtitle_confirms_are_no_longer_in_doubt():
    [line] = reword_lines([said(0, 3, RIGHT.text, confidence=0.2)], [Cue(*SHOWN)])
    assert not any(word.is_doubtful for word in line.words)
