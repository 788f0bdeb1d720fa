import pytest

from seehear.endpoints import client
from tests.support.internet import FILES, loopback_internet
from tests.support.media import make_video
from tests.support.vision import MODEL, VisionServer


@pytest.fixture(scope="module")
def internet(tmp_path_factory):
    with loopback_internet(tmp_path_factory.mktemp("internet")) as internet:
        yield internet


@pytest.fixture
def server(internet, configure, monkeypatch):
    """The vision endpoint, on this machine."""
    internet.requests.clear()
    internet.files["/v1/chat/completions"] = server = VisionServer()
    configure(vision_base_url=f"{internet.address}/v1", vision_model=MODEL)
    monkeypatch.setattr(client, "_FIRST_PAUSE_SECONDS", 0.01)
    return server


@pytest.fixture
def remote_server(server, configure):
    """The same server under a public name, which the loopback proxy answers for."""
    configure(vision_base_url=f"{FILES}/v1", allow_uploads=True)
    return server


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    """Eight seconds whose frames spell their times, with subtitles at 1 s and 6 s."""
    folder = tmp_path_factory.mktemp("analyze")
    cues = "1\n00:00:01,000 --> 00:00:02,000\nHello there\n\n2\n00:00:06,000 --> 00:00:07,000\n再见\n"
    (folder / "clip.srt").write_text(cues, encoding="utf-8")
    return make_video(folder / "clip.mp4", seconds=8, size=(640, 360), audio=True)
