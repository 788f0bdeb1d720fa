import pytest
from PIL import Image, ImageDraw

import seehear
from seehear.analysis.footage import choose_times
from seehear.models.catalogue import PICTURES
from seehear.timecode import Span
from tests.support.media import make_video
from tests.support.shared import need_models

MIDDLES = [5, 15, 25, 35]


def draw(time):
    """Three plain shots, and for a second between two evenly spaced frames a red circle."""
    image = Image.new("RGB", (224, 224), "white" if 21 <= time < 22 else ["navy", "gray", "black"][int(time // 14)])
    if 21 <= time < 22:
        ImageDraw.Draw(image).ellipse((40, 40, 184, 184), "red")
    return image


@pytest.fixture
def ask(server, configure, tmp_path):
    configure(vision_frames=4)
    video = make_video(tmp_path / "a.mp4", seconds=40, fps=4, draw=draw)
    return lambda question: [frame["time"] for frame in seehear.video_analyze(video, question).data["frames"]]


def test_each_slot_gives_its_best_match_or_its_middle():
    assert choose_times(Span(0, 40), 4, [21, 29, 3]) == [3, 15, 21, 35]


def test_a_brief_shot_that_the_question_asks_about_is_sent_and_no_stretch_is_lost(ask):
    need_models(PICTURES)
    assert any(21 <= time < 22 for time in ask("When does the red circle appear?"))
    assert [time // 10 for time in ask("Summarise this video.")] == [0, 1, 2, 3]


def test_a_question_does_not_fetch_the_picture_model(ask, configure, internet, tmp_path):
    configure(model_cache_dir=tmp_path / "models")
    assert ask("When does the red circle appear?") == MIDDLES
    assert {request.path for request in internet.requests} == {"/v1/chat/completions"}
