import json
import re

import pytest

import seehear
from seehear import SeehearError
from seehear.analysis import frame_analyzer
from seehear.timecode import parse_time
from tests.support.interfaces import mcp_client, text_of
from tests.support.internet import FILES, json_reply
from tests.support.media import DEMO, make_video, marker_corner, stamp_of, stamped
from tests.support.vision import answer, refusal

QUESTION = "What happens?"


def times_of(result):
    return [frame["time"] for frame in result.data["frames"]]


def test_a_local_endpoint_gets_timed_frames_then_speech_then_the_question(server, internet, video):
    result = seehear.video_analyze(video, QUESTION)
    (message,) = server.received
    *pictures, speech, question = message.parts
    shown = [stamp_of(image) for image in pictures[1::2]]
    assert shown == pytest.approx([0.25 + index / 2 for index in range(16)], abs=0.06)
    # mlx-vlm joins all the text, so the labels must pair with the pictures by number alone.
    labels = re.findall(r"Picture (\d+) is at ([\d:.]+)\.", " ".join(pictures[::2]))
    assert [(int(number), parse_time(time)) for number, time in labels] == list(enumerate(shown, 1))
    assert shown == times_of(result)
    assert {image.size for image in message.images} == {(448, 252)}
    assert re.search(r"0:01.*Hello there\n.*0:06.*再见", speech)
    assert question == QUESTION
    assert (result.data["status"], result.data["route"], result.data["answer"]) == ("complete", "frames", "Answer 1")
    assert f"{internet.address}/v1, on this machine" in result.text
    assert "Sent 16 frames" in result.text


def test_the_range_and_the_settings_choose_what_is_sent(server, video, configure):
    configure(vision_frames=3, vision_long_edge=320)
    seehear.video_analyze(video, QUESTION, "0:05", 8)
    (message,) = server.received
    assert [(stamp_of(image), image.width) for image in message.images] == [(5.5, 320), (6.5, 320), (7.5, 320)]
    assert "再见" in message.text
    assert "Hello" not in message.text


def test_a_phone_video_is_sent_upright_and_no_frame_twice(server, tmp_path):
    seehear.video_analyze(make_video(tmp_path / "a.mp4", seconds=0.3, size=(640, 360), rotation=90), QUESTION)
    images = server.received[0].images
    assert [(image.size, marker_corner(image)) for image in images] == [((252, 448), "bottom-left")] * 3


def test_a_still_image_is_one_frame_on_either_route(remote_server, tmp_path):
    stamped(1.23, (900, 600)).save(tmp_path / "截图.png")
    result = seehear.video_analyze(tmp_path / "截图.png", QUESTION)
    assert [(stamp_of(image), image.width) for image in remote_server.received[0].images] == [(1.23, 448)]
    assert result.data["route"] == "frames"


def test_a_url_is_fetched_and_its_frames_are_sent(server, internet, tmp_path):
    internet.files["/a.mp4"] = make_video(tmp_path / "a.mp4").read_bytes()
    result = seehear.video_analyze(f"{FILES}/a.mp4", QUESTION)
    assert [stamp_of(image) for image in server.received[0].images] == times_of(result)
    assert len(times_of(result)) == 16


def test_a_capture_manifest_gives_the_frames_in_the_range(server, tmp_path):
    result = seehear.video_analyze(make_capture(tmp_path, [0, 1, 2, 3]), QUESTION, 1, 2)
    assert [stamp_of(image) for image in server.received[0].images] == times_of(result) == [1, 2]


def test_an_overflowing_context_gets_smaller_batches_whose_notes_are_combined(server, video):
    overflow = refusal(400, "the request exceeds the available context size, try increasing it")
    server.rule = lambda message: overflow if len(message.images) > 5 else None
    result = seehear.video_analyze(video, QUESTION)
    *batches, last = server.answered
    assert [len(batch.images) for batch in batches] == [4] * 4
    assert [stamp_of(image) for batch in batches for image in batch.images] == times_of(result)
    assert re.findall(r"Answer \d", last.text) == ["Answer 1", "Answer 2", "Answer 3", "Answer 4"]
    assert all(message.text.endswith(QUESTION) for message in server.answered)
    assert result.data["answer"] == "Answer 5"
    assert "smaller batches" in result.text


@pytest.mark.parametrize(
    ("status", "words"),
    [(400, "At most 1 image(s) may be provided in one request."), (500, "list index out of range")],
)
def test_a_server_that_takes_one_image_gets_a_contact_sheet(server, video, status, words):
    server.rule = lambda message: refusal(status, words) if len(message.images) > 1 else None
    result = seehear.video_analyze(video, QUESTION)
    (message,) = server.answered
    assert [image.width > 1000 for image in message.images] == [True]
    assert len(re.findall(r"\d:\d\d", message.parts[0])) == 16
    assert result.data["sent"]["sheet"]
    assert "contact sheet" in result.text


def test_a_server_that_drops_images_without_a_word_can_be_given_sheets(server, video, configure):
    configure(vision_route="sheet")
    assert len(times_of(seehear.video_analyze(video, QUESTION))) == 16
    assert [len(message.images) for message in server.received] == [1]


def overflow(tokens_each):
    """A rule that refuses as Ollama and llama.cpp do, with a context of 4,096 tokens."""

    def rule(message):
        tokens = 100 + tokens_each * len(message.images)
        words = f"request ({tokens} tokens) exceeds the available context size (4096 tokens), try increasing it"
        return refusal(400, words) if tokens > 4096 else None

    return rule


@pytest.mark.parametrize(("tokens_each", "images"), [(1024, [16, 1]), (400, [16, 8, 8, 0])])
def test_a_refusal_that_gives_its_sizes_is_met_only_once(server, video, tokens_each, images):
    server.rule = overflow(tokens_each)
    result = seehear.video_analyze(video, QUESTION)
    assert [len(message.images) for message in server.received] == images
    assert ("OLLAMA_CONTEXT_LENGTH" in result.text) == (tokens_each == 1024)


@pytest.mark.parametrize(
    ("fingerprint", "tokens", "images"),
    [("fp_ollama", 3000, [16, 1]), ("other", 250, [16, 1]), ("fp_ollama", 16_500, [16]), ("other", 2400, [16])],
)
def test_frames_that_a_server_dropped_in_silence_go_again_as_a_sheet(server, video, fingerprint, tokens, images):
    reply = {"usage": {"prompt_tokens": tokens}, "system_fingerprint": fingerprint}
    server.rule = lambda message: json_reply(reply | {"choices": [{"message": {"content": f"{len(message.images)}"}}]})
    result = seehear.video_analyze(video, QUESTION)
    assert ([len(message.images) for message in server.received], result.data["answer"]) == (images, f"{images[-1]}")


def test_ollama_is_sent_a_sheet_from_the_start(server, internet, video, monkeypatch):
    monkeypatch.setattr(frame_analyzer, "_OLLAMA_PORT", internet.server_port)
    result = seehear.video_analyze(video, QUESTION)
    assert ([len(message.images) for message in server.received], len(times_of(result))) == ([1], 16)


def test_an_answer_about_a_file_that_is_cut_short_is_partial(server, tmp_path):
    path = make_video(tmp_path / "a.mkv", seconds=8)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result = seehear.video_analyze(path, QUESTION)
    assert (result.status, result.data["answer"]) == ("partial", "Answer 1")
    assert "cut short" in result.text


def test_a_model_that_takes_no_images_fails_with_the_servers_words(server, video):
    server.rule = lambda message: refusal(400, "this model does not support image input")
    with pytest.raises(SeehearError, match="does not support image input"):
        seehear.video_analyze(video, QUESTION)
    assert len(server.received) == 2


def test_a_long_video_goes_in_parts_and_resumes_after_a_failure(server, video, configure):
    configure(vision_part_seconds=2, vision_frames=2)
    server.rule = lambda message: refusal(429, "Slow down") if len(server.answered) == 2 else None
    stopped = seehear.video_analyze(video, QUESTION)
    assert (stopped.data["status"], stopped.data["answer"]) == ("partial", "")
    assert [(note["start"], note["end"]) for note in stopped.data["notes"]] == [(0, 2), (2, 4)]
    assert "Answer 2" in stopped.text
    assert "rate limit" in stopped.text
    assert stopped.data["fallbacks"] == []

    server.rule = lambda message: None
    result = seehear.video_analyze(video, QUESTION)
    shown = [stamp_of(image) for message in server.answered for image in message.images]
    assert shown == times_of(result) == [second + 0.5 for second in range(8)]
    assert re.search(r"0:06.*0:08.*\nAnswer 4", server.answered[-1].text)
    assert (result.data["status"], result.data["answer"]) == ("complete", "Answer 5")


def test_notes_that_outgrow_a_small_context_are_merged_in_steps(server, video, configure):
    configure(vision_part_seconds=1, vision_frames=1)
    server.rule = lambda message: (
        answer(f"Seen {stamp_of(message.images[0])}. " + "x" * 2000) if message.images else None
    )
    assert seehear.video_analyze(video, QUESTION).data["status"] == "complete"
    assert max(len(message.text) for message in server.answered) < 8000
    assert sum(message.text.count("Seen") for message in server.answered) == 8


def test_frames_are_still_sent_when_speech_cannot_be_had(server, tmp_path, configure):
    configure(asr_model=tmp_path, model_cache_dir=tmp_path / "models")
    result = seehear.video_analyze(DEMO, QUESTION, end=6)
    assert (result.data["status"], result.data["answer"]) == ("partial", "Answer 1")
    assert [entry["part"] for entry in result.data["missing"]] == ["transcript"]


@pytest.mark.anyio
@pytest.mark.slow
async def test_over_mcp_a_long_answer_is_paged_without_asking_again(server, video):
    words = [f"w{number}" for number in range(3000)]
    server.rule = lambda message: answer(" ".join(words))
    arguments = {"video_url": str(video), "question": QUESTION}
    async with mcp_client() as client:
        first = text_of(await client.call_tool("video_analyze", arguments))
        cursor = re.search(r"a\d+-\d+", first)[0]
        second = text_of(await client.call_tool("video_analyze", arguments | {"cursor": cursor}))
    assert len(first) <= 12000
    assert re.findall(r"\bw\d+\b", first + second) == words
    assert len(server.received) == 1


def make_capture(folder, times):
    frames = [
        {"file": f"{time}.jpg", "time": time, "width": 320, "height": 240, "area": [0, 0, 320, 240]} for time in times
    ]
    for frame in frames:
        stamped(frame["time"]).save(folder / frame["file"])
    (path := folder / "manifest.json").write_text(
        json.dumps({"created_at": 0, "region": "screen", "fps": 1, "frames": frames})
    )
    return path
