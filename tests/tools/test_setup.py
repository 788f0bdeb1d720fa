import pytest

import seehear
from seehear.context import Call, Caller, calling
from seehear.tools.connect import connect
from seehear.tools.video_reader_setup import install
from tests.support.display import virtual_display
from tests.support.internet import json_reply, loopback_internet


@pytest.fixture(autouse=True)
def _users_home(tmp_path, monkeypatch, configure):
    configure(model_cache_dir=tmp_path / "no-models")
    for name in ("HOME", "USERPROFILE", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "user"))


def test_setup_reports_the_display_the_vision_endpoint_and_the_connected_hosts(tmp_path, configure):
    connect("dsh")
    connect("codex")
    with loopback_internet(tmp_path) as internet, virtual_display((640, 480), window_manager=False):
        internet.files["/v1/models"] = json_reply({"data": [{"id": "llava"}]})
        configure(vision_base_url=f"{internet.address}/v1", vision_model="llava")

        result = seehear.video_reader_setup()

    display, vision, hosts = result.text.splitlines()[-3:]
    assert (display, hosts) == ("display: ready, 640x480", "connected hosts: dsh, codex")
    assert vision.startswith("vision endpoint: ready, llava at http://127.0.0.1:")
    assert (result.data["display"]["ready"], result.data["vision"]["ready"]) == (True, True)
    assert result.data["hosts"] == ["dsh", "codex"]


def test_setup_names_the_step_that_mends_each_and_is_still_complete(configure):
    configure(screen_enabled=False)

    result = seehear.video_reader_setup()

    assert result.status == "complete"
    for step in ("config set screen_enabled true", "config set vision_base_url", "seehear connect dsh"):
        assert step in result.text


def test_auto_lists_every_speech_model_that_it_may_need_with_its_size():
    result = seehear.video_reader_setup(components=["speech"])

    sizes = {row["model"]: round(row["download_bytes"] / 1e8) for row in result.data["components"]}
    assert sizes == {"parakeet-tdt-0.6b-v3": 25, "sense-voice": 2, "whisper-tiny": 2, "whisper-small": 10}


def test_a_user_who_names_chinese_is_not_given_parakeet(configure):
    configure(language="zh-CN")

    result = seehear.video_reader_setup(components=["speech"])

    assert {row["model"] for row in result.data["components"]} == {"sense-voice", "whisper-tiny", "whisper-small"}


def test_an_agent_cannot_aim_downloads_at_an_address_of_its_own(tmp_path):
    with (
        loopback_internet(tmp_path) as internet,
        calling(Call(Caller("mcp"))),
        pytest.raises(seehear.SeehearError, match="Only the user can choose a mirror"),
    ):
        install(components=["segmentation"], mirror=internet.address)
    assert internet.requests == []
