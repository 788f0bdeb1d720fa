import subprocess
import sys

import seehear
from seehear.search import library
from tests.support.library import talk, write_subtitles
from tests.support.media import make_audio, make_video
from tests.support.speech import make_speech, need_speech_models

CUES = [(0, 2, "Follow me down to the cellar.")]


def states():
    return {medium.title: library.states_of(medium) for medium in library.known_media()}


def test_each_item_tells_what_has_become_of_its_file(talks):
    write_subtitles(talks / "tea.srt", talk({}, 20))
    seehear.video_index(talks)

    (talks / "tea.srt").unlink()
    write_subtitles(talks / "bread.srt", talk({}, 20))

    assert states() == {"tea": ["missing"], "bread": ["changed"], "bicycle": []}


def test_a_file_that_is_cut_short_is_named_as_damaged_each_time(tmp_path):
    video = make_video(tmp_path / "cut.mp4", seconds=20, format_options={"movflags": "faststart"})
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    write_subtitles(tmp_path / "cut.srt", CUES)

    for result in (seehear.video_index(video), seehear.video_index(video)):
        assert result.status == "partial"
        assert [(note["source"], note["state"]) for note in result.data["notes"]] == [(str(video), "damaged")]
    assert states() == {"cut": ["damaged"]}


def test_partial_and_wordless_items_say_so_and_indexing_finishes_the_first(tmp_path):
    need_speech_models()
    tone = make_audio(tmp_path / "tone.wav")
    speech = tmp_path / "speech.wav"
    make_speech(speech, [("a", "Good morning, everyone."), ("a", "That is all.")], pause=100)
    seehear.video_read(speech, end=5)

    assert seehear.video_index(tone).data["notes"][0]["state"] == "wordless"
    assert states() == {"speech": ["partial"], "tone": ["wordless"]}

    seehear.video_index(speech)

    assert states()["speech"] == []


def test_every_subtitle_track_is_kept_with_its_language(tmp_path):
    video = make_video(tmp_path / "film.mp4")
    texts = {"de": "Die Giraffe", "en": "The giraffe", "es": "La jirafa", "fr": "La girafe", "zh": "长颈鹿"}
    for language, text in texts.items():
        write_subtitles(tmp_path / f"film.{language}.srt", [(0, 2, text)])
    seehear.video_index(video)

    clip = seehear.library_search("长颈鹿").data["clips"][0]

    [medium] = library.media_with_key(clip["key"])
    languages = {track.number: track.label for track in medium.tracks}
    assert {languages[line.track]: line.text for line in library.stored_lines(medium.key)} == texts
    assert languages[clip["track"]] == "zh"


def test_listing_and_looking_up_load_no_model_even_after_a_correction(tmp_path):
    video = make_video(tmp_path / "tour.mkv", subtitles={"eng": CUES})
    seehear.video_index(video)
    seehear.transcript_edit("correct", video, "cellar", "attic")
    program = """
import sys
from seehear.search import library
[medium] = library.known_media()
print(library.stored_lines(medium.key)[0].text, {"ctranslate2", "onnxruntime", "tokenizers"} & set(sys.modules))
"""

    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout

    assert printed.strip() == "Follow me down to the attic. set()"
