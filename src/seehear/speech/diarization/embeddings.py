"""Speaker embeddings from the CAM++ model."""

import re
from pathlib import Path

import numpy as np

from seehear.models.sessions import open_session
from seehear.runtimes import import_runtime
from seehear.speech.audio import RATE, Floats, cut, normalize_level
from seehear.speech.diarization.segments import Segment

EMBEDDING_MODEL = "cam++-2"
"""Embeddings can be compared only if they were stored under the same name."""
_MIN_SECONDS = 0.5
_MIN_CLEAN_SECONDS = 0.2
# In protobuf: a node whose output is "embedding", its name, and its operator.
_FINAL_RELU = re.compile(rb"(\x12\x09embedding\x1a.[\w/.]+\x22\x04)Relu", re.DOTALL)


class SpeakerEmbedder:
    """The CAM++ model."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._kaldi = import_runtime("kaldi_native_fbank")
        self._session = open_session(path, threads, _remove_final_relu)
        self._input = self._session.get_inputs()[0].name

    def embed(self, audio: Floats, segment: Segment) -> Floats:
        """Return a vector of length one for the segment's voice, from where it is heard alone if it ever is."""
        spans = segment.alone if segment.clean_seconds >= _MIN_CLEAN_SECONDS else segment.spans
        sample = normalize_level(np.concatenate([cut(audio, span.start, span.end) for span in spans]))
        features = self._compute_filter_banks(np.resize(sample, max(len(sample), round(_MIN_SECONDS * RATE))))
        vector = np.nan_to_num(self._session.run(None, {self._input: (features - features.mean(axis=0))[None]})[0][0])
        return np.asarray(vector / max(np.linalg.norm(vector), 1e-9), np.float32)

    def _compute_filter_banks(self, audio: Floats) -> Floats:
        options = self._kaldi.FbankOptions()
        options.frame_opts.dither = 0
        options.mel_opts.num_bins = 80
        banks = self._kaldi.OnlineFbank(options)
        banks.accept_waveform(RATE, audio.tolist())
        banks.input_finished()
        return np.stack([banks.get_frame(index) for index in range(banks.num_frames_ready)])


def _remove_final_relu(path: Path) -> bytes:
    """Return the model without the ReLU that some exports end in.

    The model was trained without it. It discards half of each embedding, and makes strangers look alike.
    """
    # The mean of one input is that input, and its name is as long. Parsing the model would take a second.
    return _FINAL_RELU.sub(rb"\1Mean", path.read_bytes(), count=1)
