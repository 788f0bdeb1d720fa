"""What every kind of evidence must do, and that a new one needs only to be registered."""

import pickle

import pytest

import seehear
from seehear.models import EMBEDDING
from seehear.models.catalogue import PICTURES
from seehear.search.db.rows import EvidenceLine
from seehear.search.extractors import EXTRACTORS, Evidence, IndexOptions
from seehear.search.extractors.subtitles import SubtitleExtractor
from seehear.sources.resolution import open_source
from tests.support.library import write_subtitles
from tests.support.media import make_audio, make_video, slide
from tests.support.shared import need_models
from tests.support.speech import RATE, need_speech_models, spoken

each_extractor = pytest.mark.parametrize("extractor", EXTRACTORS, ids=lambda extractor: extractor.kind)


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """Three seconds that hold every kind of evidence."""
    need_speech_models()
    need_models(PICTURES)
    path = tmp_path_factory.mktemp("lesson") / "lesson.mp4"
    write_subtitles(path.with_suffix(".srt"), [(0, 3, "Good morning, everyone.")])
    picture = slide("Welcome")
    audio = spoken("Good morning, everyone.") / 2**15
    return make_video(path, seconds=3, draw=lambda _: picture, audio=audio, rate=RATE)


@each_extractor
def test_evidence_is_of_its_own_kind_within_the_medium_and_the_same_each_time(extractor, lesson):
    source = open_source(lesson)
    assert extractor.applies_to(source, {})

    evidence = extractor.extract(source, IndexOptions(), {})

    assert evidence.lines or evidence.pictures
    assert all(line.kind == extractor.kind and line.text for line in evidence.lines)
    assert all(0 <= line.start <= line.end <= source.info.duration + 0.5 for line in evidence.lines)
    # A cluster sends it between machines.
    assert pickle.loads(pickle.dumps(evidence)) == extractor.extract(source, IndexOptions(), {})


@each_extractor
def test_a_medium_with_nothing_of_the_kind_is_no_error(extractor, tmp_path):
    lacking = make_video(tmp_path / "silent.mp4") if extractor.kind == "speech" else make_audio(tmp_path / "tone.wav")
    source = open_source(lacking)

    evidence = extractor.extract(source, IndexOptions(), {}) if extractor.applies_to(source, {}) else Evidence()

    assert not (evidence.lines or evidence.pictures or evidence.stands_for_speech)


class ChapterExtractor:
    kind = "chapters"
    version = 1
    is_default = True

    def applies_to(self, source, found):
        return bool(source.info.chapters)

    def extract(self, source, options, found):
        return Evidence([EvidenceLine(each.start, each.end, each.title, self.kind) for each in source.info.chapters])


def test_a_registered_kind_is_added_to_an_indexed_file_and_searched(tmp_path, monkeypatch, request):
    need_models(EMBEDDING)
    video = make_video(tmp_path / "tour.mkv", subtitles={"eng": [(0, 2, "Follow me.")]}, chapters=[(1, 2, "Cellar")])
    seehear.video_index(video)

    EXTRACTORS.append(ChapterExtractor())
    request.addfinalizer(EXTRACTORS.pop)
    monkeypatch.setattr(SubtitleExtractor, "extract", lambda *_: pytest.fail("The subtitles were read again."))

    assert seehear.video_index(video).data["indexed"] == 1
    assert seehear.video_index(video).data["unchanged"] == 1
    [clip] = seehear.library_search("cellar", kinds=["chapters"]).data["clips"]
    assert (clip["kind"], clip["start"]) == ("chapters", 1)
    assert seehear.library_search("follow").data["clips"][0]["kind"] == "subtitles"
