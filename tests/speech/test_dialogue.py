"""From words and labelled segments to lines and turns."""

import pytest

from seehear.speech.dialogue import build_lines
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.transcript import CROSSTALK, Line, Word, estimate_words, join_words, merge_turns
from seehear.timecode import Span


def words_of(text, start=0.0, pace=0.4):
    return tuple(Word(start + pace * n, start + pace * (n + 1), word, 0.9) for n, word in enumerate(text.split()))


def turns_of(passages, **activity):
    labelled = [(Segment((Span(*span),), ()), name) for name, spans in activity.items() for span in spans]
    lines = build_lines([RecognizedPassage(words, "en", "model") for words in passages], labelled)
    return [(turn.speaker, turn.text) for turn in merge_turns(lines)]


def test_a_short_answer_in_one_stream_of_words_goes_to_the_other_person():
    said = words_of("Shall we start now? Yeah. Then here is the plan.")

    turns = turns_of([said], S1=[(0, 1.5), (2.2, 4)], S2=[(1.6, 2.0)])

    assert turns == [("S1", "Shall we start now?"), ("S2", "Yeah."), ("S1", "Then here is the plan.")]


def test_a_boundary_that_is_a_word_off_moves_to_the_end_of_the_sentence():
    turns = turns_of([words_of("That is my view. I do not agree.")], S1=[(0, 1.3)], S2=[(1.3, 3.2)])

    assert turns == [("S1", "That is my view."), ("S2", "I do not agree.")]


def test_an_interjection_overlaps_the_turn_that_it_does_not_end():
    passages = [words_of("We met twice. Both times it rained all day."), words_of("Really?", 1.0)]

    turns = turns_of(passages, S1=[(0, 0.9), (1.4, 3.6)], S2=[(0.9, 1.4)])

    assert turns == [("S1", "We met twice. Both times it rained all day."), ("S2", "Really?")]


def test_talk_under_another_voice_is_marked_where_it_gave_no_words():
    turns = turns_of([words_of("and so we went on and on about it for hours")], S1=[(0, 4.4)], S2=[(1, 3)])

    assert turns == [("S1", "and so we went on and on about it for hours"), ("S2", CROSSTALK)]


def test_lines_are_sentences_and_a_long_one_is_cut_at_its_clauses():
    text = "Mr. Hale came late. " + ", ".join(["this clause goes on for a good while"] * 6) + "."

    lines = build_lines([RecognizedPassage(words_of(text), "en", "model")], [])

    assert lines[0].text == "Mr. Hale came late."
    assert " ".join(line.text for line in lines) == text
    assert all(len(line.text) <= 100 and line.text == join_words(line.words) for line in lines)


@pytest.mark.parametrize("text", ['Hello, "big" world.', "他说：“用Python写25个程序。”", "안녕 하세요."])
def test_estimated_words_fill_their_time_and_join_into_the_text(text):
    words = estimate_words(text, 3, 5)

    assert (words[0].start, words[-1].end, join_words(words)) == (3, 5, text)


def test_turns_join_one_speakers_lines_with_spaces_only_where_the_script_has_them():
    lines = [Line(0, 1, "One."), Line(1, 2, "Two."), Line(2, 3, "你好。", "S2"), Line(3, 4, "再见。", "S2")]

    turns = merge_turns([*lines, Line(9, 10, "Later.", "S2")])

    assert [(turn.start, turn.end, turn.text) for turn in turns] == [
        (0, 2, "One. Two."),
        (2, 4, "你好。再见。"),
        (9, 10, "Later."),
    ]
