import pytest

from seehear.search import library
from seehear.search.pictures import shot_embeddings
from seehear.search.pictures.best_frames import find_best_frames
from seehear.sources.resolution import open_source
from seehear.timecode import Span


def test_the_best_frames_come_first_and_the_file_stays_out_of_the_library(scenes_video):
    source = open_source(scenes_video)

    best, other = find_best_frames(source, "a chessboard", 2)
    [within] = find_best_frames(source, "a chessboard", 2, Span(4.5, 5))

    assert (best.span, best.is_good, other.is_good) == (Span(2, 4), True, False)
    assert 2 <= best.time < 4
    assert 4.5 <= within.time <= 5
    assert library.known_media() == []


def test_work_that_is_stopped_goes_on_where_it_was(scenes_video, monkeypatch):
    source = open_source(scenes_video)
    sampled = []
    sample_shots = shot_embeddings.sample_shots

    def note_span(source, span, size):
        sampled.append(span)
        return sample_shots(source, span, size)

    def stop(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(shot_embeddings, "_CHUNK_SECONDS", 4)
    monkeypatch.setattr(shot_embeddings, "sample_shots", note_span)
    with pytest.raises(KeyboardInterrupt):
        find_best_frames(source, "a smiley", 1, on_partial=stop)

    assert find_best_frames(source, "a smiley", 1)[0].span == Span(4, 6)
    assert sampled == [Span(0, 4), Span(4, 6)]
