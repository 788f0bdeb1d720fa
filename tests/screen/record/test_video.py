import av
import pytest

from seehear.geometry import Rect
from seehear.screen.desktop import Screenshot
from seehear.screen.record.video import VideoWriter
from tests.support.display import BLACK, BLUE, GREEN, RED, colour_at


def plain(colour, size=(321, 241)):
    return Screenshot(Rect(0, 0, *size), size, bytearray(colour.to_bytes(4, "little") * size[0] * size[1]))


def decoded(path):
    with av.open(path) as video:
        return [(frame.time, frame.to_image()) for frame in video.decode(video=0)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "录屏 100%.mkv"


def test_frames_keep_their_times_however_late_they_come(path):
    writer = VideoWriter(path, plain(RED), width=1280, fps=30, max_bytes=10**6)
    writer.write(plain(GREEN), 0.7)
    writer.write(plain(BLUE), 7000.25)
    writer.extend_to(7200)
    writer.close()

    changes = {colour_at(image, 9, 9): time for time, image in reversed(decoded(path))}

    assert changes == {RED: 0, GREEN: 0.7, BLUE: 7000.25}
    with av.open(path) as video:
        assert video.duration / av.time_base == pytest.approx(7200, abs=0.01)


def test_resized_window_gets_bars_and_is_not_stretched(path):
    writer = VideoWriter(path, plain(RED, (320, 240)), width=0, fps=30, max_bytes=10**6)
    writer.write(plain(GREEN, (640, 240)), 1)
    writer.close()

    _, image = decoded(path)[-1]

    assert image.size == (320, 240)
    assert (colour_at(image, 310, 110), colour_at(image, 310, 130)) == (GREEN, BLACK)
