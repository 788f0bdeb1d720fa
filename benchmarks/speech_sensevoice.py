"""SenseVoice with its real weights: its errors on real Chinese talk, and its tokens beside sherpa-onnx's.

The weights come from `models_dir`, from dsh or from the hub, as for any call. Errors are those of `seehear read` with
each model, pooled over the files, with no language given. For the tokens, both run the same file on each of the
references' turns. Their builds of ONNX Runtime round differently, so a close call may fall either way.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import sherpa_onnx

from benchmarks import speech_cases as cases
from benchmarks.harness import Row
from benchmarks.speech_rivals import in_turn_on, seehear
from seehear.media.audio import read_audio, to_mono
from seehear.models import ensure_model
from seehear.models.speech import SENSEVOICE
from seehear.speech.audio import RATE
from seehear.speech.engines.sensevoice import SenseVoiceRecognizer
from seehear.timecode import Span

OPT_IN = True
_KINDS = ("talk", "mixed", "cantonese")
_MIN_TURN_SECONDS = 0.2
_MAX_TURN_SECONDS = 30


def run(repeats: int) -> Iterator[Row]:
    folder = ensure_model(SENSEVOICE)
    equal = list(_compare_tokens(folder))
    share = sum(equal) / len(equal)
    yield Row("Turns with the same tokens and times", f"{sum(equal)} of {len(equal)}", "sherpa-onnx", f"{share:.1%}")
    contenders = {"ours": partial(seehear, str(folder)), "peer": partial(seehear, "small")}
    for kind in _KINDS:
        ours, peer = in_turn_on(cases.chinese(kind), 1, contenders).values()
        wrong, peer_wrong = ours.characters["error"], peer.characters["error"]
        yield Row(
            f"Characters and words wrong, {kind}",
            f"{wrong:.1%}, {ours.seconds:.0f} s, {ours.peak_mb:.0f} MB",
            f"seehear with Whisper small, {peer_wrong:.1%}, {peer.seconds:.0f} s",
            f"{wrong / peer_wrong:.2f}× the errors",
            "Under 1×",
            wrong < peer_wrong,
        )


def _compare_tokens(folder: Path) -> Iterator[bool]:
    ours = SenseVoiceRecognizer(folder)
    files = (str(folder / name) for name in ("model.int8.onnx", "tokens.txt"))
    peer = sherpa_onnx.OfflineRecognizer.from_sense_voice(*files, use_itn=True)
    for case in (case for kind in _KINDS for case in cases.chinese(kind)):
        for turn in (turn for turn in case.turns if turn["end"] - turn["start"] >= _MIN_TURN_SECONDS):
            span = Span(turn["start"], min(turn["end"], turn["start"] + _MAX_TURN_SECONDS))
            audio = np.concatenate([to_mono(block) for block in read_audio(case.path, span, rate=RATE)])
            stream = peer.create_stream()
            stream.accept_waveform(RATE, audio)
            peer.decode_stream(stream)
            theirs = zip(stream.result.tokens, stream.result.timestamps, strict=True)
            tokens = [(token.text, round(token.start, 2)) for token in ours.decode(audio).tokens]
            yield tokens == [(text, round(time, 2)) for text, time in theirs]
