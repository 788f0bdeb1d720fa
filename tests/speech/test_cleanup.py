"""What clean-up flags in stored words, and what it leaves alone."""

from hypothesis import given
from hypothesis import strategies as st

from seehear.speech.cleanup import flag_words, tidy_words
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.records import Recognition
from seehear.speech.transcript import estimate_words, join_words
from seehear.timecode import Span


def passage(text, language="en", channel="", start=0):
    return RecognizedPassage(estimate_words(text, start, start + 4), language, "model", channel=channel)


def clean(*passages, vocabulary=()):
    tidy = tidy_words(flag_words(Recognition(Span(0, 60), passages, vocabulary)))
    return [join_words(one.words) for one in tidy.passages]


def test_an_echo_is_hidden_but_an_answer_and_a_commentary_in_another_language_are_not():
    original, answer = passage("The train leaves at nine", "en", "1"), passage("Vielen Dank", "de", "2", 5)
    commentary, echo = passage("他说火车九点开", "zh", "3"), passage("the train leaves at nine", "en", "4")

    assert clean(original, answer, commentary, echo) == [
        "The train leaves at nine",
        "Vielen Dank",
        "他说火车九点开",
        "",
    ]


NUMBERS = st.one_of(st.integers(0, 10**15), st.integers(0, 24).map(lambda power: 10**power))
ENGLISH = (
    "The budget is {0:,} dollars.",
    "Call 0800 000 0000 or {0}.",
    "It is {0} um thick, from morning to night.",
    "The profit margin went up {0} % to {0} €.",
    "No, no, no, it was a brain scan.",
    "I said it. I said it. I said it.",
    "Is {0} + 1 = {0}?",
)
CHINESE = ("项目总投资{0}元。", "增长了{0}%，对对对。", "嗯。", "额度是¥{0}。", "好的，好的，好的。")


@given(st.sampled_from([(text, "en") for text in ENGLISH] + [(text, "zh") for text in CHINESE]), NUMBERS)
def test_ordinary_sentences_numbers_and_signs_pass_unchanged(sentence, number):
    heard = passage(sentence[0].format(number), sentence[1])

    assert clean(heard, vocabulary=("Martin", "Brian")) == [join_words(heard.words)]
