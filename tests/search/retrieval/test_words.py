from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import seehear
from seehear import SeehearError
from seehear.store.database import connect
from tests.support.library import first_clip, talk, write_subtitles

SYNTAX = ['"', "'", "*", "NEAR", "NEAR(", "AND", "OR", "NOT", "(", ")", "^", "-", "+", ":", "terms:", "{", "\\", "%"]


@pytest.fixture
def without_the_model():
    """As on a first run with no network, until `undo`."""

    def unreachable(_):
        raise SeehearError("download_failed", "The hub cannot be reached.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("seehear.search.loaded_models.installed_path", lambda _: None)
        patch.setattr("seehear.search.loaded_models.ensure_model", unreachable)
        yield patch


def test_a_clip_starts_where_the_answer_does_and_links_there(talks):
    result = seehear.library_search("How do I dissolve yeast?", paths=[talks])

    clip = result.data["clips"][0]
    assert (clip["title"], clip["start"], clip["url"]) == ("bread", 95, f"{(talks / 'bread.srt').as_uri()}#t=95")
    assert clip["text"].startswith("Dissolve the yeast")
    assert result.data["good_match"]
    assert clip["url"] in result.text


@pytest.mark.parametrize("query", ["repairing a flat bike wheel", "自行车轮胎破了怎么补"])
def test_a_paraphrase_or_another_language_hits(talks, query):
    assert first_clip(seehear.library_search(query, paths=[talks])) == ("bicycle", 200)


def test_a_question_that_nothing_answers_is_said_to_have_no_good_match(talks):
    result = seehear.library_search("mortgage interest rates in Norway", paths=[talks])

    assert not result.data["good_match"]
    assert result.text.startswith("No good match")


def test_paths_narrow_the_search(talks):
    seehear.video_index(talks)

    found = seehear.library_search("yeast, or the microphone", paths=[talks / "旧的"]).data

    assert {clip["title"] for clip in found["clips"]} == {"bicycle"}


@pytest.mark.parametrize("window", [45, 10])
def test_clips_do_not_overlap_and_follow_the_window_setting(talks, configure, window):
    seehear.video_index(talks / "bread.srt")
    configure(search_window_seconds=window)

    clips = seehear.library_search("microphone check", max_clips=10).data["clips"]

    spans = sorted((clip["start"], clip["end"]) for clip in clips)
    assert len(spans) >= 4
    assert all(end - start <= window for start, end in spans)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))


def test_a_file_that_changed_is_never_answered_from_its_old_words(talks):
    seehear.video_index(talks)
    write_subtitles(talks / "bread.srt", talk({}))

    result = seehear.library_search("yeast")

    assert "Dissolve" not in result.text
    assert "has changed since it was indexed" in result.text


def test_an_empty_library_says_how_to_fill_it():
    assert "video_index" in seehear.library_search("yeast").text


def test_words_alone_serve_until_the_model_is_there(talks, without_the_model):
    assert "words alone" in seehear.video_index(talks).text
    result = seehear.library_search("dissolving yeasts")
    assert (result.status, first_clip(result)) == ("partial", ("bread", 95))
    assert "words alone" in result.text
    assert "The hub cannot be reached." in result.text

    without_the_model.undo()

    result = seehear.library_search("自行车轮胎破了怎么补")
    assert (result.status, first_clip(result)) == ("complete", ("bicycle", 200))


def test_terms_tell_apart_and_fold_what_a_reader_would(tmp_path, without_the_model):
    remarks = {0: "We use C here.", 50: "We use C# here.", 100: "We use C++ here.", 150: "Stay NEAR the door."}
    remarks |= {
        200: "這個軟體的網路設定很簡單。",
        250: "今天的天气很好。",
        300: "A café in Zürich.",
        350: "यह किताब अच्छी है",
    }
    seehear.video_index(write_subtitles(tmp_path / "talk.srt", talk(remarks, 400)))
    starts = {"C": 0, "c#": 50, '"C++"': 100, "Ｃ＋＋": 100, "NEAR": 150, "door*": 150, "网路设定": 200, "天氣": 250}
    starts |= {"zurich cafe": 300, "किताब": 350}

    assert {query: first_clip(seehear.library_search(query))[1] for query in starts} == starts


def test_any_characters_around_a_word_are_text(talks, without_the_model):
    seehear.video_index(talks)
    noise = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=3), max_size=6).map(" ".join)

    @settings(max_examples=60)
    @given(noise, noise)
    @example("NOT", "\x00")
    @example('"', "\ud83d")
    def check(before, after):
        clips = seehear.library_search(f"{before} yeast {after}", max_clips=10).data["clips"]
        assert any("yeast" in clip["text"] for clip in clips)

    check()


@pytest.mark.parametrize("query", ['"', "* ()", "😀"])
def test_a_query_without_words_has_no_good_match(talks, query):
    assert not seehear.library_search(query, paths=[talks]).data["good_match"]


def test_the_match_is_the_best_sentence_with_its_own_times(tmp_path, talks):
    cues = [(0, 3, "Now for the dough."), (3.25, 5, "First dissolve the yeast"), (5, 7.5, "in warm water.")]
    path = write_subtitles(tmp_path / "dough.srt", [*cues, (8, 10, "Then wait.")])

    result = seehear.library_search("dissolve the yeast", paths=[path])

    sentence = "First dissolve the yeast in warm water."
    assert result.data["clips"][0]["match"] == {"start": 3.25, "end": 7.5, "text": sentence}
    assert f"0:03.25-0:07.5: {sentence}" in result.text


def test_only_the_clips_that_answer_are_marked_good(talks):
    write_subtitles(talks / "noises.srt", [(0, 2, "oop boop")])

    clips = seehear.library_search("How do I patch a tyre?", paths=[talks]).data["clips"]

    assert [(clip["title"], clip["start"]) for clip in clips if clip["good"]] == [("bicycle", 200)]
    assert not any(seehear.library_search(noise).data["good_match"] for noise in ("xyzzyqq", "asdfgh", "qwrtp zzkx"))


def test_the_end_of_a_very_long_cue_is_found(tmp_path, talks):
    path = write_subtitles(tmp_path / "wall.srt", [(0, 600, "And so it goes on. " * 300 + "The marmoset sleeps.")])

    match = seehear.library_search("marmoset", paths=[path]).data["clips"][0]["match"]

    assert match["text"].endswith("The marmoset sleeps.")
    assert match["end"] == 600


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE library_lines SET text = CAST(x'ff00fe' AS TEXT), terms = CAST(x'c3' AS TEXT) WHERE id % 60 = 3",
        "UPDATE library_lines SET vector = x'0102', start = 'x' WHERE id % 60 = 3",
        "UPDATE library_vectors SET vectors = x'010203' WHERE medium = 2",
        "UPDATE library_media SET tracks = '[[', versions = '7' WHERE id = 2",
    ],
)
def test_a_damaged_row_spoils_nothing_else(talks, damage):
    seehear.video_index(talks)
    with connect() as database:
        database.execute(damage)

    assert first_clip(seehear.library_search("yeast microphone")) == ("bread", 95)
    assert seehear.video_index(talks).status == "complete"
    assert seehear.video_index(talks, forget=True).data["forgotten"] == 2


def test_a_short_english_word_finds_chinese_speech(tmp_path, talks):
    path = write_subtitles(tmp_path / "茶.srt", [(0, 3, "今天天气不错。"), (60, 63, "我们来泡一壶茶。")])

    assert seehear.library_search("tea", paths=[path]).data["clips"][0]["start"] == 60


def test_the_match_can_be_found_in_the_clips_text_in_any_script(tmp_path, talks):
    cues = [(0, 2, "先把酵母 first the yeast"), (2, 4, "放进温水 goes in warm water.")]

    clip = seehear.library_search("yeast", paths=[write_subtitles(tmp_path / "both.srt", cues)]).data["clips"][0]

    assert clip["match"]["text"] == clip["text"] == "先把酵母 first the yeast 放进温水 goes in warm water."


@pytest.mark.parametrize("place", [0, 295, 595])
def test_an_exact_phrase_beats_its_scattered_words_anywhere_in_a_recording(tmp_path, without_the_model, place):
    remarks = {150: "March is when the launch party is, if we move.", 155: "The launch may move again in March."}
    cues = talk(remarks | {place: "So we move the launch to March, as agreed."}, 600)
    seehear.video_index(write_subtitles(tmp_path / "meeting.srt", cues))

    assert first_clip(seehear.library_search("move the launch to March")) == ("meeting", place)
