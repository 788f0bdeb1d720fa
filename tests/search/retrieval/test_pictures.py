from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from seehear.search.extractors.subtitles import SubtitleExtractor
from seehear.speech.pipeline import transcribed_media
from tests.support.interfaces import cli_json
from tests.support.library import first_clip, write_subtitles
from tests.support.media import pixels_of
from tests.support.scenes import draw_smiley, make_scenes_video


def test_a_silent_video_is_found_by_a_description_with_its_frame(scenes_video):
    assert "With visual" in seehear.video_index(scenes_video).text
    assert seehear.video_index(scenes_video, visual=True).status == "complete"

    for query in ("the part with the smiley face", "一个黄色的笑脸"):
        result = seehear.library_search(query)
        clip = result.data["clips"][0]
        assert (clip["kind"], clip["start"], clip["end"], clip["good"]) == ("visual", 4, 6, True)
        assert 4 <= clip["match"]["start"] < 6
        assert pixels_of(clip["frame"])[60, 160].tolist() == pytest.approx([255, 215, 0], abs=12)
        assert result.images[0].path == Path(clip["frame"])
        assert clip["frame"] in result.text

    for absent in ("a giraffe drinking from a river", "长颈鹿在河边喝水"):
        result = seehear.library_search(absent)
        assert not result.data["good_match"]
        assert result.text.startswith("No good match")


def test_photos_are_found_by_a_description_and_by_an_example(photos, tmp_path):
    with pytest.raises(SeehearError, match="With visual"):
        seehear.library_search("chessboard", paths=[photos])
    assert seehear.video_index(photos, visual=True).data["indexed"] == 3
    draw_smiley().rotate(10, fillcolor="white").resize((200, 150)).save(tmp_path / "example.png")

    assert first_clip(seehear.library_search("chessboard", paths=[photos])) == ("IMG_1", 0)
    clips = cli_json("find", "--image", tmp_path / "example.png")["clips"]
    assert [clip["title"] for clip in clips if clip["good"]] == ["IMG_2"]


def test_pictures_are_added_without_redoing_words_and_each_kind_keeps_its_questions(scenes_video, talks, monkeypatch):
    write_subtitles(scenes_video.with_suffix(".srt"), [(0, 3, "The invoice is due on Friday."), (3, 6, "Goodbye.")])
    seehear.video_index([scenes_video, talks])
    by_words = seehear.library_search("When is the invoice due?").data["clips"][0]
    assert "visual=True" in seehear.library_search("a chessboard").text
    monkeypatch.setattr(SubtitleExtractor, "extract", lambda *_: pytest.fail("The subtitles were read again."))

    added = seehear.video_index([scenes_video, talks], visual=True).data

    assert (added["indexed"], added["unchanged"]) == (1, 2)
    assert seehear.library_search("When is the invoice due?").data["clips"][0] == by_words
    assert first_clip(seehear.library_search("a chessboard")) == ("scenes", 2)
    for kind in ("subtitles", "visual"):
        assert {clip["kind"] for clip in seehear.library_search("invoice", kinds=kind).data["clips"]} == {kind}


def test_words_are_stored_though_the_picture_model_cannot_be_had(scenes_video, configure, tmp_path):
    write_subtitles(scenes_video.with_suffix(".srt"), [(0, 6, "The invoice is due on Friday.")])
    configure(auto_setup=False, model_cache_dir=tmp_path / "no models")

    result = seehear.video_index(scenes_video, visual=True)

    assert (result.status, result.data["indexed"]) == ("partial", 1)
    [note] = result.data["notes"]
    assert (note["source"], note["state"]) == (str(scenes_video), "incomplete")
    assert "siglip2-base-patch16-224" in note["reason"]
    assert first_clip(seehear.library_search("invoice")) == ("scenes", 0)


def test_bad_kinds_and_examples_are_named(photos, scenes_video):
    def code_of(**arguments):
        with pytest.raises(SeehearError) as raised:
            seehear.library_search(**arguments)
        return raised.value.code

    assert code_of(query="house", kinds=["smell"]) == code_of() == "bad_argument"
    assert code_of(image=photos / "IMG_0.jpg", kinds=["speech"]) == "bad_argument"
    assert code_of(image=photos / "IMG_0.jpg") == "no_pictures"
    assert code_of(image=scenes_video, paths=[photos / "IMG_0.jpg"]) == "bad_image"


def test_a_photo_that_changed_is_indexed_again_as_it_was_before(photos):
    photo = photos / "IMG_0.jpg"
    seehear.video_index(photo, visual=True)
    draw_smiley().save(photo)
    assert seehear.library_search("a smiley face").data["changed"] == [str(photo)]

    assert seehear.video_index(photo).data["indexed"] == 1

    assert seehear.library_search("a smiley face").data["good_match"]


def test_a_search_of_pictures_alone_leaves_the_speech_for_later(scenes_video):
    video = make_scenes_video(scenes_video, audio=True)

    found = seehear.library_search("a chessboard", paths=[video], kinds=["visual"])

    assert (found.status, first_clip(found)) == ("complete", ("scenes", 2))
    assert transcribed_media() == []
    assert "Only partly transcribed" in seehear.library_search("a chessboard").text
