import av
import pytest

import seehear
from seehear import SeehearError
from seehear.analysis import routes
from seehear.media.probe import probe
from tests.support.media import frames_at, make_video, stamp_of
from tests.support.vision import refusal

QUESTION = "What happens?"


def sent_clip(server, folder):
    (message,) = server.answered
    (clip,) = message.videos
    assert (message.images, message.parts[-1]) == ([], QUESTION)
    (path := folder / "sent.mp4").write_bytes(clip)
    return path


def test_nothing_leaves_the_machine_without_consent(remote_server, internet, video, configure):
    configure(allow_uploads=False)
    with pytest.raises(SeehearError, match="allow_uploads true"):
        seehear.video_analyze(video, QUESTION)
    assert internet.requests == []


@pytest.mark.parametrize("model", ["gemma4:cloud", "qwen3-vl:235b-cloud"])
def test_a_cloud_model_behind_a_local_ollama_is_an_upload(server, internet, video, configure, monkeypatch, model):
    monkeypatch.setattr("tests.support.vision.MODEL", model)
    configure(vision_model=model)
    with pytest.raises(SeehearError, match=f"{model} is not on this machine.*allow_uploads true"):
        seehear.video_analyze(video, QUESTION)
    assert internet.requests == []
    configure(allow_uploads=True)
    result = seehear.video_analyze(video, QUESTION)
    assert (result.data["route"], "off this machine" in result.text) == ("frames", True)


def test_a_remote_endpoint_gets_the_video_cut_to_the_range(remote_server, video, tmp_path):
    result = seehear.video_analyze(video, QUESTION, 3.5, 5.5)
    clip = sent_clip(remote_server, tmp_path)
    assert probe(clip).duration == pytest.approx(2, abs=0.15)
    assert probe(clip).audio
    assert [stamp_of(frame.image) for frame in frames_at(clip, [0, 1])] == [3.5, 4.5]
    assert (result.data["route"], result.data["sent"]["video_bytes"]) == ("video", clip.stat().st_size)
    assert "https://files.example/v1, off this machine" in result.text


@pytest.mark.parametrize("name", ["whole.mp4", "whole.webm"])
def test_a_whole_video_arrives_as_mp4_without_its_tags(remote_server, tmp_path, name):
    original, tagged = make_video(tmp_path / f"plain-{name}"), tmp_path / name
    with av.open(original) as source, av.open(tagged, "w") as output:
        output.metadata["comment"] = "Filmed at home"
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            output.mux(packet)
    assert b"Filmed at home" in tagged.read_bytes()
    seehear.video_analyze(tagged, QUESTION)
    clip = sent_clip(remote_server, tmp_path)
    assert (probe(clip).video.codec, probe(clip).duration) == ("h264", pytest.approx(2, abs=0.15))
    assert b"Filmed at home" not in clip.read_bytes()


@pytest.mark.parametrize("status", [400, 413, 422, 500])
def test_a_refused_video_is_followed_by_frames(remote_server, video, status):
    remote_server.rule = lambda message: refusal(status, "invalid message format") if message.videos else None
    result = seehear.video_analyze(video, QUESTION)
    assert (result.data["route"], len(remote_server.answered[0].images)) == ("frames", 16)
    assert "the video (" in result.text
    assert "not accepted" in result.text


@pytest.mark.parametrize("end", [None, 4])
def test_a_video_over_the_limit_is_never_sent(remote_server, video, monkeypatch, end):
    monkeypatch.setattr(routes, "MAX_UPLOAD_BYTES", 10_000)
    result = seehear.video_analyze(video, QUESTION, end=end)
    assert [(len(message.videos), len(message.images)) for message in remote_server.received] == [(0, 16)]
    assert (result.data["route"], result.data["sent"]["video_bytes"]) == ("frames", 0)


@pytest.fixture
def undecodable(tmp_path):
    """Its container is sound, and its pictures are zeros."""
    content = (path := make_video(tmp_path / "undecodable.mp4")).read_bytes()
    first, last = content.index(b"mdat") + 4, content.rindex(b"moov") - 4
    path.write_bytes(content[:first] + bytes(last - first) + content[last:])
    return path


def test_a_video_with_no_readable_frame_is_sent_whole(server, undecodable, tmp_path):
    result = seehear.video_analyze(undecodable, QUESTION)
    assert sent_clip(server, tmp_path).stat().st_size > 1000
    assert result.data["route"] == "video"
    assert "No frame could be decoded" in result.text


def test_when_both_routes_fail_the_error_gives_both_causes(server, undecodable):
    server.rule = lambda message: refusal(400, "invalid message format")
    with pytest.raises(SeehearError, match=r"undecodable.*invalid message format"):
        seehear.video_analyze(undecodable, QUESTION)


def test_a_server_on_the_lan_can_be_given_frames(remote_server, video, configure):
    configure(vision_route="frames")
    assert seehear.video_analyze(video, QUESTION).data["route"] == "frames"
    assert [len(message.images) for message in remote_server.received] == [16]


def test_a_local_server_can_be_given_the_video(server, video, configure, tmp_path):
    configure(vision_route="video")
    assert seehear.video_analyze(video, QUESTION).data["route"] == "video"
    assert probe(sent_clip(server, tmp_path)).duration == pytest.approx(8, abs=0.15)
