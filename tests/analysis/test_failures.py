import logging
import socket
import threading
import time

import pytest

import seehear
from seehear import SeehearError
from seehear.endpoints.client import Endpoint
from tests.support.internet import Reply, html_reply
from tests.support.media import make_audio, stamped
from tests.support.vision import answer, refusal


@pytest.fixture
def ask(tmp_path):
    stamped(0).save(tmp_path / "still.png")
    return lambda question="What is it?": seehear.video_analyze(tmp_path / "still.png", question)


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:11434", "127.0.0.1", "127.8.9.1:80", "0.0.0.0", "[::1]:1234"])
def test_this_machine_is_local(host):
    assert Endpoint(f"http://{host}/v1", "vision_base_url", "KEY").is_local


@pytest.mark.parametrize(
    "host",
    ["localhost.example.com", "127.0.0.1.example.com", "localhost@example.com", "example.com/localhost", "192.0.2.1"],
)
def test_a_host_that_only_looks_local_is_not(host):
    assert not Endpoint(f"http://{host}/v1", "vision_base_url", "KEY").is_local


def test_with_no_endpoint_the_error_shows_the_settings_for_ollama(ask):
    with pytest.raises(SeehearError, match=r"ollama pull.*vision_base_url http://localhost:11434/v1.*vision_model"):
        ask()


def test_bad_input_reaches_no_server(server, ask, video, tmp_path):
    with pytest.raises(SeehearError, match="question is empty"):
        ask(" ")
    with pytest.raises(SeehearError, match="audio only"):
        seehear.video_analyze(make_audio(tmp_path / "a.wav"), "What is it?")
    with pytest.raises(SeehearError, match="start"):
        seehear.video_analyze(video, "What is it?", 5, 2)
    assert server.received == []


@pytest.mark.parametrize(
    ("reply", "code", "attempts"),
    [
        (refusal(429, "Slow down"), "endpoint_rate_limited", 3),
        (refusal(503, "Loading model"), "endpoint_failed", 3),
        (Reply(), "endpoint_empty", 3),
        (answer(" "), "endpoint_empty", 3),
        (answer(None), "endpoint_empty", 3),
        (answer("<think>Let me see"), "endpoint_empty", 3),
        (refusal(401, "No key"), "endpoint_unauthorized", 1),
        (refusal(404, "model not found"), "endpoint_not_found", 1),
        (refusal(200, "Unexpected endpoint or method"), "endpoint_refused", 1),
        (Reply(status=307, headers={"Location": "/elsewhere"}), "endpoint_not_found", 1),
        (html_reply("<h1>Welcome</h1>"), "endpoint_bad_reply", 1),
    ],
)
def test_a_failing_server_gets_a_clear_error_after_bounded_retries(server, internet, ask, reply, code, attempts):
    server.rule = lambda message: reply
    with pytest.raises(SeehearError, match=internet.address) as caught:
        ask()
    assert (caught.value.code, len(internet.requests)) == (code, attempts)


def test_a_rate_limit_is_waited_out_for_as_long_as_it_asks(server, ask, monkeypatch):
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    replies = [refusal(429, "Slow down", **{"Retry-After": "7"}), answer("<think>Bars?</think>\nStripes.")]
    server.rule = lambda message: replies.pop(0)
    assert ask().data["answer"] == "Stripes."
    assert 7 in pauses


def test_a_server_that_is_down_is_named(server, ask, configure):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        configure(vision_base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        with pytest.raises(SeehearError, match=r"Cannot connect to http://127.*Start the server"):
            ask()


def test_a_slow_server_is_not_asked_twice(server, ask, configure):
    configure(vision_timeout_seconds=1)
    released = threading.Event()
    server.rule = lambda message: released.wait(60) and None
    try:
        with pytest.raises(SeehearError, match=r"within 1 s.*vision_timeout_seconds"):
            ask()
    finally:
        released.set()
    assert len(server.received) <= 1


def test_the_key_goes_only_in_its_header(server, internet, ask, configure, caplog):
    caplog.set_level(logging.DEBUG)
    configure(vision_api_key="test-key-123\n")
    server.rule = lambda message: refusal(401, "Incorrect API key: test-key-123")
    with pytest.raises(SeehearError, match="SEEHEAR_VISION_API_KEY") as caught:
        ask()
    assert internet.requests[0].headers["Authorization"] == "Bearer test-key-123"
    assert "test-key-123" not in caught.value.message + caplog.text


@pytest.mark.parametrize("ending", ["/v1/", "/v1/chat/completions"])
def test_the_url_may_be_pasted_as_servers_print_it(server, internet, ask, configure, ending):
    configure(vision_base_url=internet.address + ending)
    assert ask().data["answer"] == "Answer 1"
