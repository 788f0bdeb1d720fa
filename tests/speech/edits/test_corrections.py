from collections import Counter

import pytest
from pydantic import TypeAdapter

from seehear.speech.edits import phrases
from seehear.speech.edits.corrections import apply_correction, describe_place
from seehear.speech.edits.overlay import correct_lines
from seehear.speech.edits.phrases import find_phrase, find_similar
from seehear.speech.edits.records import Correction
from seehear.speech.transcript import Line, Word, join_words
from tests.support.exports import said


def timed(*texts, step=0.5):
    """A line whose words each last `step`, and are all in doubt."""
    words = tuple(Word(index * step, (index + 1) * step, text, 0.1) for index, text in enumerate(texts))
    return Line(0, len(words) * step, join_words(words), words=words)


@pytest.mark.parametrize(
    ("heard", "old", "new", "shown"),
    [
        ("Catching helps catching.", "catching", "caching", "Caching helps caching."),
        ("the cat scattered", "cat", "dog", "the dog scattered"),
        ("Don, don't go.", "Don", "Dawn", "Dawn, don't go."),
        ("It is Caberniats's job.", "caberniats", "Kubernetes", "It is Kubernetes's job."),
        ("Ann met Ann Lee.", "Ann", "Ann Lee", "Ann Lee met Ann Lee."),
        ("C and C++", "C", "Go", "Go and C++"),
        ("a hit. Rate the hit-rate", "hit rate", "hydrate", "a hit. Rate the hydrate"),
        ("It is, you know, late.", "you know", "", "It is, late."),
        ("Is it done.", "done.", "done?", "Is it done?"),
        ("Is it done.", "done", "done?", "Is it done?"),
        ("use istio", "istio", "Istio", "use Istio"),
        ("use regex", "regex", r"\1 $& .*", r"use \1 $& .*"),
        ("我们用卡伯部署服務。", "卡伯", "Kubernetes", "我们用Kubernetes部署服務。"),
        ("部署服務 很好\nIt works", "服务", "系统", "部署系统 很好\nIt works"),
    ],
)
def test_a_correction_takes_whole_words_and_keeps_what_is_around_them(heard, old, new, shown):
    (line,), _ = apply_correction([said(0, 5, heard)], Correction(old, new), heard=True)
    assert line.text == shown
    assert "".join(word.text for word in line.words) == "".join(shown.split())


def test_new_words_take_the_time_of_the_old_and_the_others_keep_theirs():
    (line,), count = apply_correction([timed("the", "hydrate", "fell")], Correction("hydrate", "hit rate"), heard=True)
    assert count == 1
    assert [(word.text, word.is_doubtful) for word in line.words] == [
        ("the", True),
        ("hit", False),
        ("rate", False),
        ("fell", True),
    ]
    assert (line.words[1].start, line.words[2].end, line.words[3].start) == (0.5, 1.0, 1.0)


def test_a_correction_across_two_lines_leaves_each_its_own_words():
    lines = [said(0, 2, "Check the hydrate."), said(2, 4, "Ann will do it.", "S2")]
    corrected, _ = apply_correction(lines, Correction("hydrate. Ann will", "hit rate. Anne will"), heard=True)
    assert [line.text for line in corrected] == ["Check the hit rate.", "Anne will do it."]


@pytest.mark.parametrize(
    ("other_model", "shown"),
    [
        (timed("we", "run", "Caberniats", "daily", "Caberniats"), "we run Kubernetes daily Caberniats"),
        (timed("we", "run", "Cooper", "Netties", "daily", step=0.45), "we run Kubernetes daily"),
        (timed("we", "ran", "cabinets", "daily"), "we ran Kubernetes daily"),
        (timed("we", "run", "daily"), "we run daily"),
        (timed("wir", "nutzen", "es", "oft"), "wir nutzen es oft"),
    ],
)
def test_a_correction_finds_its_place_in_another_models_words_or_changes_nothing(other_model, shown):
    first = [timed("we", "run", "Caberniats", "daily")]
    place = describe_place(first, find_phrase(first, "Caberniats")[0])
    (line,), _ = apply_correction([other_model], Correction("Caberniats", "Kubernetes", 1.0, (place,)), heard=True)
    assert line.text == shown


def test_a_quote_is_found_whatever_its_spaces_and_marks_but_never_inside_a_word():
    lines = [said(0, 3, "Send an e-mail to the therapist."), said(3, 5, "We can't wait.")]
    assert [each.text(lines) for each in find_phrase(lines, "AN EMAIL", any_spacing=True)] == ["an e-mail"]
    assert [each.text(lines) for each in find_phrase(lines, "therapist we cant", any_spacing=True)] == [
        "therapist. We can't"
    ]
    assert find_phrase(lines, "rapist", any_spacing=True) == []


def test_the_likest_words_are_found_in_a_long_text():
    lines = [said(number, number + 1, f"Item {number} was filed by the clerk.") for number in range(500)]
    lines.insert(321, said(321, 322, "Seven boats arrived on Monday morning."))
    _, best = find_similar(lines, "seven ships arrived Monday", 3)[0]
    assert best.text(lines) == "Seven boats arrived on Monday"


@pytest.mark.parametrize(
    ("heard", "old", "new", "shown"),
    [
        ("In twenty seventeen, and in 2017.", "2017", "2018", "In 2018, and in 2018."),
        ("It rose 60%, to 60.", "rose sixty percent", "fell 6%", "It fell 6%, to 60."),
        ("涨了百分之六十。", "60%", "16%", "涨了16%。"),
        ("快了1.5倍，不是15倍", "一点五倍", "两倍", "快了两倍，不是15倍"),
        ("In twenty seventeen.", "seventeen", "seventy", "In twenty seventy."),
        ("我們的計畫很著急", "计划很着急", "計畫不急", "我們的計畫不急"),
        ("我們的計畫", "畫", "劃", "我們的計劃"),
    ],
)
def test_a_correction_matches_numbers_and_scripts_however_they_are_written(heard, old, new, shown):
    (line,), _ = apply_correction([said(0, 5, heard)], Correction(old, new, loose=True), heard=True)
    assert line.text == shown


def test_a_correction_that_an_earlier_release_stored_applies_as_it_did():
    place = {"span": {"start": 1.0, "end": 1.5}, "before": "着", "after": "了"}
    stored = TypeAdapter(Correction).validate_python({"old": "one", "new": "won", "at": None, "places": [place]})
    lines = [timed("看", "着", "万", "了"), Line(5, 7, "We one 1 game.")]

    assert [line.text for line in apply_correction(lines, stored, heard=True)[0]] == ["看着won了", "We won 1 game."]


def test_corrections_fold_each_line_once_and_split_only_the_lines_that_they_touch(monkeypatch):
    work = Counter()

    def count(name):
        function = getattr(phrases, name)
        monkeypatch.setattr(phrases, name, lambda *arguments: work.update([name]) or function(*arguments))

    count("_spell")
    count("_find_terms")
    lines = [Line(number, number + 1, f"This is the word w{number}x here.") for number in range(17_000)]
    edits = [Correction(f"word w{number * 800}x", "right one", loose=True) for number in range(20)]

    corrected = correct_lines(lines, edits, heard=False)

    assert sum(line.text == "This is the right one here." for line in corrected) == 20
    assert work["_spell"] < 17_000 + 20 * 5
    assert work["_find_terms"] < 20 * 10
