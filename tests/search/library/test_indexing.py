import shutil
import subprocess
from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from seehear.context import Call, calling
from seehear.search.library import known_media
from tests.support.interfaces import SEEHEAR, wait_for
from tests.support.library import files_holding, first_clip, index_contents, talk, write_subtitles
from tests.support.media import make_video, slide
from tests.support.shared import PROJECT
from tests.support.speech import RATE, need_speech_models, spoken

DEMO = PROJECT / "demo" / "demo.mp4"


def counts(result):
    return result.data["indexed"], result.data["unchanged"], len(result.data["failed"])


def test_only_what_is_new_or_changed_is_indexed_again(talks):
    assert counts(seehear.video_index(talks)) == (2, 0, 0)
    assert counts(seehear.video_index(talks)) == (0, 2, 0)

    write_subtitles(talks / "bread.srt", talk({40: "Feed the sourdough starter."}))
    write_subtitles(talks / "tea.ass", talk({10: "Warm the teapot."}))

    assert counts(seehear.video_index(talks)) == (2, 1, 0)
    assert first_clip(seehear.library_search("sourdough")) == ("bread", 40)
    assert "yeast" not in seehear.library_search("yeast").text


def test_a_video_is_indexed_by_its_subtitles_which_are_no_source_of_their_own(tmp_path):
    video = make_video(tmp_path / "lesson #1.mp4", audio=True)
    write_subtitles(tmp_path / "lesson #1.en.srt", [(1, 2, "Dissolve the yeast.")])

    assert "Indexed 1 source (1 from subtitles)" in seehear.video_index(tmp_path).text
    assert seehear.library_search("yeast").data["clips"][0]["url"] == f"{video.as_uri()}#t=1"

    write_subtitles(tmp_path / "lesson #1.en.srt", [(0, 2, "Knead the dough well.")])

    assert counts(seehear.video_index(tmp_path)) == (1, 0, 0)


def test_bad_files_are_named_and_stop_no_other(talks):
    (talks / "a broken.mp4").write_bytes(b"not a video" * 100)
    (talks / "an empty.srt").touch()
    make_video(talks / "a silent.mp4")
    (talks / "code.ts").write_text("export const answer = 42;\n" * 50)

    result = seehear.video_index([talks, talks / "absent.mp4"])

    assert (result.status, counts(result)) == ("partial", (2, 0, 4))
    assert all(name in result.text for name in ("a broken.mp4", "an empty.srt", "a silent.mp4", "absent.mp4"))
    assert "neither sound nor subtitles" in result.text


def test_files_on_an_unplugged_drive_keep_their_words(talks, tmp_path):
    seehear.video_index(talks)
    talks.rename(tmp_path / "unplugged")

    assert len(seehear.video_index(talks).data["gone"]) == 2
    found = seehear.library_search("yeast")
    assert (first_clip(found), found.data["clips"][0]["gone"]) == (("bread", 95), True)
    assert "file is gone" in found.text

    (tmp_path / "unplugged").rename(talks)

    assert counts(seehear.video_index(talks)) == (0, 2, 0)
    assert "gone" not in seehear.library_search("yeast", max_clips=1).text.replace(str(tmp_path), "")


def test_a_file_that_was_moved_is_not_indexed_twice(talks):
    seehear.video_index(talks)
    (talks / "bread.srt").rename(talks / "loaf.srt")

    result = seehear.video_index(talks)

    assert (counts(result), result.data["gone"]) == ((0, 2, 0), [])
    assert first_clip(seehear.library_search("yeast")) == ("loaf", 95)


def test_forget_removes_the_words_of_one_place_and_touches_no_file(talks, home):
    seehear.video_index(talks)
    shutil.rmtree(talks / "旧的")

    assert seehear.video_index(talks / "旧的", forget=True).data["forgotten"] == 1
    assert [medium.title for medium in known_media()] == ["bread"]
    assert files_holding(home, "punctur") == []
    assert seehear.video_index(talks, forget=True).data["forgotten"] == 1
    assert (talks / "bread.srt").exists()
    with pytest.raises(SeehearError, match="holds nothing"):
        seehear.video_index(talks, forget=True)


def test_what_video_read_transcribed_is_found_and_what_is_only_shown_needs_ocr():
    need_speech_models()
    seehear.video_read(DEMO, frames=1)

    [said] = seehear.library_search("Which component has the highest price?", max_clips=1).data["clips"]
    assert "solar panel" in said["text"].lower()
    miss = seehear.library_search("Zanzibar")
    assert not miss.data["good_match"]
    assert f"video_index(paths={[str(DEMO)]!r}, ocr=True)" in miss.text

    seehear.video_index(DEMO, ocr=True)

    shown = seehear.library_search("Zanzibar").data["clips"][0]
    assert (shown["kind"], shown["good"]) == ("screen", True)
    assert 4 < shown["start"] < 10


def test_a_run_that_is_killed_goes_on_to_the_same_index(tmp_path, configure):
    folder = tmp_path / "talks"
    for number in range(12):
        remarks = {start: f"Talk {number} has come to second {start}." for start in range(0, 100, 5)}
        write_subtitles(folder / f"{number:02}.srt", talk(remarks, 100))
    with subprocess.Popen([*SEEHEAR, "index", folder], stdout=subprocess.DEVNULL) as run:
        try:
            wait_for(known_media, 300)
        finally:
            run.kill()
    kept = len(known_media())

    assert counts(seehear.video_index(folder)) == (12 - kept, kept, 0)
    resumed = index_contents()
    configure(home=tmp_path / "undisturbed")
    seehear.video_index(folder)
    assert kept < 12
    assert resumed == index_contents()


def test_progress_names_each_file_and_never_goes_back(talks):
    steps = []

    with calling(Call(on_progress=steps.append)):
        seehear.video_index(talks)

    named = [step for step in steps if ": " in step.text]
    assert {step.text.partition(": ")[2] for step in named} == {"bread.srt (1 of 2)", "bicycle.vtt (2 of 2)"}
    assert [step.share for step in named] == sorted(step.share for step in named)


def test_other_files_in_a_folder_are_counted(talks):
    (talks / "handout.pdf").touch()

    result = seehear.video_index(talks)

    assert (result.status, result.data["passed_over"]) == ("complete", 1)
    assert "1 .pdf" in result.text


def test_a_forced_track_is_indexed_beside_the_speech_which_the_vocabulary_and_the_screen_teach(tmp_path):
    need_speech_models()
    picture = slide("Grafana")
    audio = spoken("The train to London leaves at seven.") / 2**15
    video = make_video(tmp_path / "talk.mp4", seconds=3, draw=lambda _: picture, audio=audio, rate=RATE)
    write_subtitles(tmp_path / "talk.en.forced.srt", [(0, 1, "Platform nine")])

    seehear.video_index(video, ocr=True, vocabulary=["Ada Lovelace"])

    heard = seehear.video_read(video, frames=0, vocabulary=["Ada Lovelace"]).data["transcript"]
    assert heard["vocabulary"] == ["Ada Lovelace", "Grafana"]
    kinds = {word: seehear.library_search(word).data["clips"][0]["kind"] for word in ("London", "platform", "Grafana")}
    assert kinds == {"London": "speech", "platform": "subtitles", "Grafana": "screen"}
    assert seehear.video_index(video, ocr=True, vocabulary=["Ada Lovelace"]).data["unchanged"] == 1


def test_indexing_many_files_spares_the_frames_that_were_just_given(tmp_path):
    frame = Path(seehear.video_frames(make_video(tmp_path / "seen.mp4"), at=[0]).data["frames"][0]["path"])
    for number in range(22):
        make_video(tmp_path / f"{number}.mkv", seconds=1, size=(64, 48), subtitles={"eng": [(0, 1, "Hello.")]})

    assert seehear.video_index(sorted(tmp_path.glob("*.mkv"))).data["indexed"] == 22

    assert frame.exists()
