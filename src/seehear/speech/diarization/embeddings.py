"""What a voice sounds like, as a vector from the CAM++ model."""

from pathlib import Path

import numpy as np

from seehear.speech.audio import RATE, Floats, cut
from seehear.speech.diarization.utterances import Phrase
from seehear.speech.onnx import open_session

# More sound costs time in proportion and tells voices apart little better.
_SAMPLE_SECONDS = 3.0
_MIN_SECONDS = 0.5


class VoiceModel:
    def __init__(self, path: Path, threads: int = 1) -> None:
        self._session = open_session(path, threads)
        self._input = self._session.get_inputs()[0].name

    def voice_of(self, sound: Floats, phrase: Phrase) -> Floats:
        """A vector of length one."""
        speech = np.concatenate([cut(sound, span.start, span.end) for span in phrase])
        middle = len(speech) / RATE / 2
        sample = cut(speech, middle - _SAMPLE_SECONDS / 2, middle + _SAMPLE_SECONDS / 2)
        features = _filter_banks(np.resize(sample, max(len(sample), round(_MIN_SECONDS * RATE))))
        vector = np.nan_to_num(self._session.run(None, {self._input: (features - features.mean(axis=0))[None]})[0][0])
        return np.asarray(vector / max(np.linalg.norm(vector), 1e-9), np.float32)


def _filter_banks(sound: Floats) -> Floats:
    import kaldi_native_fbank as kaldi

    options = kaldi.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    banks = kaldi.OnlineFbank(options)
    banks.accept_waveform(RATE, sound.tolist())
    banks.input_finished()
    return np.stack([banks.get_frame(index) for index in range(banks.num_frames_ready)])
