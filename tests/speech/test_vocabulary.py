import pytest

from seehear.speech.transcript import Word, join_words
from seehear.speech.vocabulary import collect_terms, spell_terms


def respell(text, terms, confidence):
    return join_words(spell_terms([Word(n, n + 1, word, confidence) for n, word in enumerate(text.split())], terms))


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
        ("It is kubernetes's job", "It is Kubernetes's job"),
        ("Tell us about the post office", "Tell us about the post office"),
        ("The profit margin went up", "The profit margin went up"),
        ("See the post. Gres wrote it", "See the post. Gres wrote it"),
    ],
)
def test_only_words_with_exactly_a_terms_letters_get_its_spelling(heard, written):
    assert respell(heard, ["Kubernetes", "Postgres", "US", "C++", "Martin"], 0.3) == written
