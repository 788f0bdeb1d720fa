import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from mcp import Client

from seehear import Picture, Result
from seehear.mcp.calls import as_reply
from seehear.mcp.server import listed_tools, write_instructions
from seehear.operations.budget import image_tokens, text_tokens
from seehear.settings import load_settings
from tests.support.interfaces import SEEHEAR, mcp_client, text_of, wait_for
from tests.support.media import make_video
from tests.support.wire import text_in, wire

NOISY_SERVER = """
import ctypes, os, signal, seehear.cli
def shout(*_):
    ctypes.CDLL(None).write(1, b"native noise", 12)
    print("python noise", flush=True)
signal.signal(signal.SIGUSR1, shout)
seehear.cli.main(["mcp"])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the noise is set off by a signal")
@pytest.mark.parametrize("headers", [False, True], ids=["lines", "content-length"])
def test_either_framing_is_answered_in_kind_and_survives_a_native_write_to_stdout(headers, tmp_path):
    log = tmp_path / "stderr"
    command = [sys.executable, "-c", NOISY_SERVER]
    with log.open("wb") as stderr, wire(headers=headers, command=command, stderr=stderr) as server:
        server.process.send_signal(signal.SIGUSR1)
        assert server.ask("ping") == {}
        wait_for(lambda: b"native noisepython noise" in log.read_bytes())
        assert server.ask("resources/list")["resources"] == []
        assert server.ask("prompts/list")["prompts"] == []
        assert "会议.mp4" in text_in(server.call("video_read", path="会议.mp4"))


def test_starting_and_listing_has_no_side_effects_and_ends_with_stdin(home):
    with wire() as server:
        assert "video_read" in server.greeting["instructions"]
        assert "video_read" in [tool["name"] for tool in server.ask("tools/list")["tools"]]
        assert server.workers() == []
        server.process.stdin.close()
        assert server.process.wait(30) == 0
    assert not home.exists()


def test_listing_tools_loads_nothing_heavy():
    script = "import sys, seehear.mcp.server as s; s.listed_tools(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "av", "PIL", "onnxruntime", "ctranslate2", "yt_dlp", "scipy"} & set(loaded)


def test_the_instructions_recommend_no_tool_that_is_switched_off(configure):
    configure(search_site="bilibili")
    assert "video_search" in write_instructions()
    configure(search_site="none")
    assert "video_search" not in write_instructions()


def test_the_screen_tools_are_offered_until_the_user_says_no(configure):
    assert "screen_capture" in write_instructions()
    assert sum(tool.name.startswith("screen_") for tool in listed_tools()) == 4
    configure(screen_enabled=False)
    assert "screen_" not in write_instructions() + " ".join(tool.name for tool in listed_tools())


def test_a_folder_is_given_once_in_a_result_and_advice_once_in_a_connection(tmp_path):
    video = str(make_video(tmp_path / "talk.mp4", seconds=4))
    with wire() as server:
        first, second = (text_in(server.call("video_read", path=video, frames=4)) for _ in range(2))
    (folder,) = re.findall("^In (.+)", first, re.MULTILINE)
    names = re.findall(r" (\S+\.jpg)$", first, re.MULTILINE)
    assert first.count(folder) == 1
    assert [Path(folder, name).is_file() for name in names] == [True] * 5
    assert ("video_frames(" in first, "video_frames(" in second) == (True, False)


def test_all_schemas_together_stay_under_their_limit(configure):
    configure(search_site="bilibili")
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed_tools()]
    assert len(tools) == 20
    assert text_tokens(json.dumps(tools)) < 5000


@pytest.mark.anyio
async def test_wrong_calls_are_errors_that_a_model_can_read(tmp_path):
    async with mcp_client() as client:
        for tool, arguments, message in [
            ("video_read", {"path": "a.mp4", "frame": 3}, "no argument 'frame'. It takes path, frames"),
            ("video_read", {"path": "a.mp4", "frames": 41}, "less than or equal to 40"),
            ("video_read", {}, "path is required"),
            ("video_read", {"path": "a.mp4", "_caller": {"cwd": str(tmp_path)}}, "no argument '_caller'"),
            ("config", {"action": "set", "name": "allow_uploads", "value": "true"}, "not a tool here"),
            ("video_index", {"paths": ["a.mp4"], "ray": "auto"}, "command line only"),
        ]:
            reply = await client.call_tool(tool, arguments)
            assert reply.is_error
            assert message in text_of(reply)
            assert reply.structured_content is None


def test_an_oversized_result_is_cut_to_the_limits_and_says_so():
    pictures = [Picture(b"x", "image/png", 750, 500)] * 30
    reply = as_reply(Result({}, "<media-text>\n" + "word " * 9000 + "\n</media-text>", pictures), load_settings())
    text, images = reply.content[0].text, reply.content[1:]
    assert len(text) <= 12000
    assert text_tokens(text) + len(images) * image_tokens(750, 500) <= 9000
    assert "</media-text>\n[Cut to fit" in text
    assert f"{30 - len(images)} of the images" in text


@pytest.mark.anyio
async def test_http_serves_the_tools_to_the_holder_of_the_token_only():
    with subprocess.Popen([*SEEHEAR, "mcp", "--http"], stdout=subprocess.PIPE) as process:
        try:
            address = json.loads(process.stdout.readline())
            url, headers = address["url"], address["headers"]
            async with httpx2.AsyncClient(timeout=60) as http:
                assert (await http.post(url)).status_code == 401
                assert (await http.post(url, headers=headers | {"Host": "other.test"})).status_code == 403
                assert (await http.post(url, headers=headers | {"Origin": "http://other.test"})).status_code == 403
            async with Client(f"{url}?token={headers['Authorization'].split()[1]}") as client:
                assert "yamnet" in text_of(await client.call_tool("video_reader_setup", {"components": ["events"]}))
        finally:
            process.terminate()


def test_dsh_alone_may_say_where_its_conversation_is(tmp_path):
    with wire(client="dsh-mcp-client") as server:
        reply = server.call("video_read", path="a.mp4", _caller={"cwd": str(tmp_path)})

    assert f"not found: {tmp_path / 'a.mp4'}" in text_in(reply)


def test_hosts_can_tell_the_tools_that_only_read_from_those_to_ask_about(configure):
    configure(search_site="bilibili")
    hints = {tool.name: tool.annotations for tool in listed_tools()}

    read_only = {name for name, hint in hints.items() if hint.read_only_hint}
    destructive = {name for name, hint in hints.items() if hint.destructive_hint}

    assert read_only >= {"video_read", "video_frames", "listen", "library_search"}
    assert not read_only & {"video_index", "video_search", "video_analyze"}
    assert not read_only & {"screen_capture", "screen_watch", "screen_record", "transcript_edit", "video_reader_setup"}
    assert destructive >= {"skill_install", "video_export"}
    assert all(hint.read_only_hint or hint.destructive_hint is not None for hint in hints.values())
