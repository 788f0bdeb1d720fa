"""A real sound server with virtual devices: PipeWire behind its PulseAudio interface, in a private session."""

from contextlib import contextmanager

import av
import numpy as np

from tests.support.interfaces import wait_for
from tests.support.session import private_session
from tests.support.shared import need_programs

RATE = 48_000
SPEAKER, MOUTH = "speaker", "mouth"


class SoundServer:
    """What is played to SPEAKER is the system's sound. What is played to MOUTH reaches the microphone."""

    def __init__(self, session):
        self.session = session
        self._microphone = None
        self.daemon = session.spawn("pipewire-pulse")
        wait_for(lambda: self._pactl("info"))
        for sink in (SPEAKER, MOUTH):
            properties = f"sink_properties=device.description={sink}"
            self._pactl("load-module", "module-null-sink", f"sink_name={sink}", properties)
        self._make_default("sink", SPEAKER)

    def plug_microphone(self):
        options = (f"master={MOUTH}.monitor", "source_name=headset", "source_properties=device.description=Headset")
        self._microphone = self._pactl("load-module", "module-remap-source", *options)
        self._make_default("source", "headset")

    def unplug_microphone(self):
        self._pactl("unload-module", self._microphone)

    def plug_surround_speakers(self, name):
        self._pactl("load-module", "module-null-sink", f"sink_name={name}", "channels=6", "channel_map=surround-51")
        self._make_default("sink", name)

    def play(self, sink, samples, layout="mono"):
        """Start playing samples, with a column for each of several channels, and return the player's process."""
        path = self.session.write(f"{sink}-{len(samples)}.raw", "")
        path.write_bytes(np.asarray(samples, "<f4").tobytes())
        channels = f"--channels={np.size(samples[0])}"
        options = ("--format=float32le", f"--rate={RATE}", channels, "--latency-msec=40", f"--device={sink}")
        return self.session.spawn("pacat", *options, f"--channel-map={layout}", path)

    def _make_default(self, kind, name):
        wait_for(lambda: self._pactl(f"set-default-{kind}", name) or self._pactl(f"get-default-{kind}") == name)

    def _pactl(self, *words):
        return self.session.run("pactl", *words)


@contextmanager
def sound_server():
    need_programs("pipewire-pulse", "pactl", "pacat")
    with private_session() as session:
        session.start_pipewire()
        server = SoundServer(session)
        server.plug_microphone()
        yield server


def tone(hertz, seconds):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def leak(samples, rate=RATE, gain=0.3):
    """What a microphone hears of loudspeakers: their sound 60 ms late, in a room that rings for 0.4 s."""
    times = np.arange(round(0.4 * rate)) / rate
    tail = np.random.default_rng(0).normal(size=len(times)) * 1000 ** (-times / 0.4)
    room = np.concatenate([np.zeros(round(0.06 * rate)), [1], 0.7 * tail / np.linalg.norm(tail)])
    size = 1 << (len(samples) + len(room)).bit_length()
    return gain * np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(room, size))[: len(samples)]


def read_tracks(path):
    """Each audio track's samples by its title, laid out by their times."""
    tracks = {}
    with av.open(str(path)) as container:
        for packet in container.demux(*container.streams.audio):
            for frame in packet.decode():
                parts = tracks.setdefault(packet.stream.metadata.get("title"), [])
                if not parts:
                    parts.append(np.zeros(max(round(frame.time * RATE), 0)))
                parts.append(frame.to_ndarray()[0])
    return {title: np.concatenate(parts) for title, parts in tracks.items()}


def level_at(samples, hertz):
    """The largest amplitude that a frequency has in any tenth of a second."""
    window = RATE // 10
    windows = samples[: len(samples) // window * window].reshape(-1, window)
    return 2 * np.abs(windows @ np.exp(2j * np.pi * hertz * np.arange(window) / RATE)).max(initial=0) / window
