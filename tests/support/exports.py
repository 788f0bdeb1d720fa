"""Making the words that exports start from, and reading back what they wrote."""

import av
import numpy as np

from seehear.speech.transcript import Line, estimate_words


def said(start, end, text, speaker="S1", language="en"):
    """A line of a transcript, its words spread over its time."""
    return Line(start, end, text, speaker, language, estimate_words(text, start, end))


def write_sidecar(medium, *cues, tag=""):
    """Write `(start, end, text)` cues, all within the first minute, beside a medium."""
    path = medium.with_name(f"{medium.stem}{tag}.srt")
    blocks = [
        f"{number}\n00:00:{start:06.3f} --> 00:00:{end:06.3f}\n{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    ]
    path.write_text("".join(blocks), encoding="utf-8")
    return path


def frames_of(path):
    """Each frame of a file as `(time, image)`, as stored and with no rotation applied."""
    with av.open(str(path)) as container:
        return [(round(frame.time, 3), frame.to_image()) for frame in container.decode(video=0)]


def samples_of(path):
    """A file's audio as `(channels, samples)`, and its rate."""
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("fltp")
        blocks = [part.to_ndarray() for frame in container.decode(audio=0) for part in resampler.resample(frame)]
        return np.hstack(blocks), container.streams.audio[0].rate


def seconds_of(path):
    with av.open(str(path)) as container:
        return container.duration / av.time_base
