import pytest

from seehear.speech.edits.corrections import apply_correction, describe_place
from seehear.speech.edits.phrases import find_letters, find_phrase, find_similar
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
    assert [each.text(lines) for each in find_letters(lines, "AN EMAIL")] == ["an e-mail"]
    assert [each.text(lines) for each in find_letters(lines, "therapist we cant")] == ["therapist. We can't"]
    assert find_letters(lines, "rapist") == []


def test_the_likest_words_are_found_in_a_long_text():
    lines = [said(number, number + 1, f"Item {number} was filed by the clerk.") for number in range(500)]
    lines.insert(321, said(321, 322, "Seven boats arrived on Monday morning."))
    _, best = find_similar(lines, "seven ships arrived Monday", 3)[0]
    assert best.text(lines) == "Seven boats arrived on Monday"
