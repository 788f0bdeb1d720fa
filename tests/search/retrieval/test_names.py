import pytest

import seehear
from tests.support.library import first_clip, talk, write_subtitles


@pytest.mark.parametrize(
    ("query", "title"), [("会议记录", "會議 記錄"), ("holed", "Holed"), ("q3_plan.srt", "Q3 plan")]
)
def test_an_item_is_found_by_its_name(talks, query, title):
    write_subtitles(talks / f"{title}.srt", talk({}, 20))

    result = seehear.library_search(query, paths=[talks])

    assert first_clip(result) == (title, 0)
    assert result.data["good_match"]


def test_a_name_does_not_push_aside_the_place_where_it_is_said(talks):
    write_subtitles(talks / "yeast.srt", talk({}, 20))

    clips = seehear.library_search("yeast", paths=[talks]).data["clips"]

    assert [(clip["title"], clip["start"]) for clip in clips[:2]] == [("bread", 95), ("yeast", 0)]
