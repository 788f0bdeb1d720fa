"""Search, quotes and corrections match a number in digits or in words, and Taiwan's forms with the mainland's."""

import pytest

import seehear
from seehear.search.library import entries
from seehear.search.ranking import terms
from tests.support.exports import write_sidecar
from tests.support.media import make_video

SAID = [
    "It began in Charlottesville in twenty seventeen.",
    "成本下降了百分之六十。",
    "速度是原来的1.5倍。",
    "他看著窗外，心裡很著急。",
    "The hall seats 2,500 people.",
    "我们统一十个标准。",
]


@pytest.fixture
def talk(tmp_path, configure):
    configure(auto_setup=False, model_cache_dir=tmp_path / "no-models")
    video = make_video(tmp_path / "talk.mp4", seconds=30, fps=1, size=(64, 64))
    write_sidecar(video, *((number * 5, number * 5 + 3.5, text) for number, text in enumerate(SAID)))
    return video


def best_match(query):
    result = seehear.library_search(query)
    assert "No good match" not in result.text
    return result.data["clips"][0]["match"]["text"]


@pytest.mark.parametrize(
    ("words", "number"),
    [
        ("2017", 0),
        ("two thousand seventeen", 0),
        ("60%", 1),
        ("一点五倍", 2),
        ("着急", 3),
        ("twenty five hundred", 4),
        ("统一", 5),
    ],
)
def test_words_are_found_and_quoted_in_their_other_form(talk, tmp_path, words, number):
    seehear.video_index(talk)

    assert best_match(words) == SAID[number]
    assert seehear.video_export(talk, tmp_path / "out" / "part.txt", quote=words).data["start"] == number * 5


def test_a_correction_finds_a_number_in_its_other_form(talk):
    seehear.transcript_edit("correct", talk, "Charlottesville in 2017", "Charlottesville in 2018")
    seehear.video_index(talk)

    assert best_match("twenty eighteen") == "It began in Charlottesville in 2018."


def test_a_library_that_was_indexed_before_learns_the_other_forms_by_itself(talk, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(entries, "TERMS_VERSION", 1)
        earlier.setattr(terms, "find_numbers", lambda text: [])
        seehear.video_index(talk)

    assert best_match("2017") == SAID[0]
