import pytest

from seehear.speech.engines.hallucinations import flag_invented
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.transcript import estimate_words, join_words


def flag(text, log_probability=-0.3, no_speech_probability=0.05):
    words = estimate_words(text, 0, 20)
    scores = {"log_probability": log_probability, "no_speech_probability": no_speech_probability}
    flagged = flag_invented(RecognizedPassage(words, "en", "model", **scores)).words
    assert [word.text for word in flagged] == [word.text for word in words]
    return flagged


@pytest.mark.parametrize(
    "text",
    [
        "The budget is 100,000,000 dollars.",
        "项目总投资100000000元",
        "Call 0800 000 0000.",
        "Please stand clear of the doors, and keep your luggage with you at all times while on this train. " * 3,
        "From morning to night.",
        "No, no, no, no, no.",
        "对对对对对。",
    ],
)
def test_what_people_say_has_no_flag(text):
    assert not any(word.flags for word in flag(text))


@pytest.mark.parametrize(("first", "repeated"), [("So that is all. ", "Thank you. "), ("今天就到这里，", "谢谢大家。")])
def test_a_loop_is_flagged_from_its_first_repeat(first, repeated):
    words = flag(first + repeated * 12)

    assert join_words(word for word in words if not word.flags) == (first + repeated).strip()
    assert {word.flags for word in words} == {(), ("loop",)}


def test_a_passage_that_is_only_a_loop_is_flagged_whole():
    assert {word.flags for word in flag("嗨" * 12)} == {("loop",)}


@pytest.mark.parametrize("scores", [(-1.2, 0.9), (-1.8, None)])
def test_a_guess_is_flagged_as_noise(scores):
    assert [word.flags for word in flag("Thank you.", *scores)] == [("noise",)] * 2


def test_words_without_scores_are_believed():
    assert not any(word.flags for word in flag("Thank you.", None, None))
