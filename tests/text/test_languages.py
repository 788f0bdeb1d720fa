import pytest

from seehear import SeehearError
from seehear.text.languages import language_code


@pytest.mark.parametrize("name", ["zh", "zh-CN", "ZH_tw", "Simplified Chinese", "中文", " mandarin "])
def test_a_language_is_known_as_people_type_it(name):
    assert language_code(name) == "zh"


def test_an_unknown_language_gets_a_suggestion():
    with pytest.raises(SeehearError, match="Did you mean german"):
        language_code("Germna")
