import pytest

from seehear.speech.transcript import Word, join_words
from seehear.speech.vocabulary import collect_terms, respell_terms


def respell(text, terms, confidence):
    return join_words(respell_terms([Word(n, n + 1, word, confidence) for n, word in enumerate(text.split())], terms))


def test_terms_are_read_as_people_type_them():
    assert collect_terms(["Istio,  Ada   Lovelace；张伟、istio", '["Istio"]', "--"]) == (
        "Istio",
        "Ada Lovelace",
        "张伟",
    )


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("We run kubernetes.", "We run Kubernetes."),
        ("Ask (post gres), please", "Ask (Postgres), please"),
        ("It is Cubernetis's job", "It is Kubernetes's job"),
        ("Tell us about the post office", "Tell us about the post office"),
    ],
)
def test_doubtful_words_that_come_close_get_the_users_spelling(heard, written):
    assert respell(heard, ["Kubernetes", "Postgres", "US", "C++"], 0.3) == written


def test_a_word_that_was_heard_clearly_stays():
    assert respell("The catching was good", ["Caching"], 0.99) == "The catching was good"
