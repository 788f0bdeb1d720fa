import io
import os
import time

import av
import numpy as np
import pytest

from seehear import SeehearError
from seehear.screen.record import recordings
from seehear.store.identity import lasting_id, media_key
from tests.support.sound_server import RATE, level_at, read_tracks, tone


@pytest.fixture(scope="module")
def chunks():
    """Three seconds as a browser streams them, with 400 Hz on the left and 1,000 Hz on the right, in four parts."""
    stream = io.BytesIO()
    with av.open(stream, "w", "webm", container_options={"live": "1"}) as output:
        video = output.add_stream("libvpx", 5, width=64, height=48)
        audio = output.add_stream("libopus", RATE, layout="stereo")
        sound = av.AudioFrame.from_ndarray(np.float32([tone(400, 3), tone(1000, 3)]), "fltp", "stereo")
        sound.sample_rate, sound.pts = RATE, 0
        output.mux([*audio.encode(sound), *audio.encode(None)])
        for index in range(15):
            picture = av.VideoFrame.from_ndarray(np.full((48, 64, 3), index * 15, np.uint8))
            output.mux(video.encode(picture))
        output.mux(video.encode(None))
    return [part.tobytes() for part in np.array_split(np.frombuffer(stream.getvalue(), np.uint8), 4)]


def send(recording, chunks, first=0):
    for index, chunk in enumerate(chunks, first):
        recordings.append_upload(recording.id, index, chunk)


def fall_silent(recording, seconds):
    os.utime(recording.path.with_name("journal.jsonl"), (time.time() - seconds,) * 2)


def stated_duration(path):
    with av.open(str(path)) as video:
        return video.duration and video.duration / av.time_base


def test_left_and_right_become_the_microphones_and_the_systems_tracks(chunks, configure):
    with pytest.raises(SeehearError, match="screen_audio_enabled"):
        recordings.create_upload(audio="both")
    configure(screen_audio_enabled=True)
    recording = recordings.create_upload(audio="both")
    send(recording, chunks)

    finished = recordings.stop_recording(recording.id)

    tracks = read_tracks(finished.path)
    heard = {title: [level_at(samples, hertz) > 0.1 for hertz in (400, 1000)] for title, samples in tracks.items()}
    assert heard == {"Mix": [True, True], "Microphone": [True, False], "System": [False, True]}
    assert stated_duration(finished.path) == pytest.approx(3, abs=0.1)


def test_an_upload_is_one_medium_while_it_grows_and_once_it_is_finished(chunks):
    recording = recordings.create_upload()
    send(recording, chunks[:-1])
    first = media_key(recording.path)
    send(recording, chunks[-1:], len(chunks) - 1)

    finished = media_key(recordings.stop_recording(recording.id).path)

    assert lasting_id(finished) == first != finished


def test_abandoned_upload_gets_a_duration_and_a_late_chunk_still_continues_it(chunks):
    recording = recordings.create_upload()
    send(recording, chunks[:2])
    assert stated_duration(recording.path) is None
    fall_silent(recording, 10)

    [listed] = recordings.list_recordings()

    assert (listed.state, listed.reason_code) == ("interrupted", "abandoned")
    assert 1 < stated_duration(listed.path) < 2
    send(recording, chunks[2:], first=2)
    assert recordings.get_recording(recording.id).state == "running"
    assert recording.path.read_bytes() == b"".join(chunks)


def test_upload_abandoned_for_a_day_ends_and_keeps_one_copy(chunks):
    recording = recordings.create_upload()
    send(recording, chunks)
    for seconds in (10, 25 * 3600):
        fall_silent(recording, seconds)
        assert recordings.get_recording(recording.id).seconds == pytest.approx(3, abs=0.1)

    assert list(recording.path.parent.glob("*.webm")) == [recording.path]
    with pytest.raises(SeehearError, match="has ended"):
        send(recording, [b""], first=4)


def test_deleting_has_the_medium_forgotten_while_its_file_is_still_there(chunks, home):
    recording = recordings.create_upload()
    send(recording, chunks)
    forgotten = []

    recordings.delete_recording(recording.id, forget=lambda path: forgotten.append((path, path.exists())))

    assert forgotten == [(recording.path, True)]
    assert list(home.rglob(f"*{recording.id}*")) == []
