import pytest

from seehear.live.sounds import find_sayings
from seehear.speech.transcript import estimate_words


def count(term, text):
    return len(list(find_sayings(term, estimate_words(text, 0, 10))))


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("budget", "The Budget, again."),
        ("budget", "Both budgets grew."),
        ("Ann", "That is Ann's part."),
        ("GitHub", "It is on git hub now."),
        ("road map", "See the roadmap."),
        ("Catherine", "Over to you, Kathryn."),
        ("Stephen", "Steven, are you there?"),
        ("Kubernetes", "We run it on kuber netties."),
        ("张伟", "请章炜说一下。"),
        ("张伟", "請張偉說一下。"),
        ("曾明", "增鸣在吗"),
        ("摩擦力", "这个磨叉力向左"),
        ("Zhang Wei", "请张伟说一下。"),
        ("王小明", "Ask Wang Xiaoming about it."),
        ("Q3预算", "看一下Q3预算吧"),
    ],
)
def test_a_word_is_found_once_however_it_is_written(term, text):
    assert count(term, text) == 1


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Sam", "It is the same thing."),
        ("Tom", "Ask Tim about time."),
        ("Mike", "Make it so."),
        ("Ann", "An annual plan."),
        ("Biden", "Press the button."),
        ("art", "Let us start."),
        ("Q3", "In Q4 it fell."),
        ("张伟", "这张表很伟大"),
        ("张伟", "脏尾"),
        ("李", "这里"),
    ],
)
def test_a_word_that_only_resembles_it_is_passed_over(term, text):
    assert count(term, text) == 0
