import pytest

from seehear.models.catalogue import RERANKER
from seehear.search.loaded_models import load_reranker
from tests.support.shared import need_models

QUESTION = "How many people live in Berlin?"


def test_the_scores_are_those_of_the_model_card():
    need_models(RERANKER)
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]

    assert load_reranker(QUESTION).score(QUESTION, passages) == pytest.approx([8.61, -4.32], abs=0.3)


def test_it_is_not_loaded_for_chinese_or_when_switched_off(configure):
    need_models(RERANKER)
    assert load_reranker("柏林有多少人") is None

    configure(search_rerank=False)

    assert load_reranker(QUESTION) is None
