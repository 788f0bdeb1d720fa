"""The recordings of the speech benchmarks: the corpus's meetings, and harder ones mixed from its parts."""

import json
import wave
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from benchmarks.harness import CORPUS, WORK
from seehear.media.audio import read_audio, to_mono
from seehear.speech.audio import LEVEL_SECONDS, RATE, Floats, cut, levels
from seehear.timecode import Span

Turn = dict[str, object]
"""`start`, `end`, `speaker` and `text`."""
_MUSIC_DECIBELS = -10
_PAUSE_DECIBELS = -25
_KEPT_PAUSE_SECONDS = 0.12


@dataclass(frozen=True)
class Case:
    path: Path
    language: str
    turns: list[Turn]


def meeting(name: str) -> Case:
    path = CORPUS / "meetings" / f"{name}.flac"
    return Case(path, name[:2], json.loads(path.with_suffix(".turns.json").read_bytes()))


def ami() -> list[Case]:
    """Turns without words."""
    cases = []
    for path in sorted((CORPUS / "ami").glob("*.flac")):
        rows = [line.split() for line in path.with_suffix(".rttm").read_text(encoding="utf-8").splitlines()]
        turns = [{"start": float(r[3]), "end": float(r[3]) + float(r[4]), "speaker": r[7], "text": ""} for r in rows]
        cases.append(Case(path, "en", turns))
    return cases


def joined_languages() -> list[Case]:
    """For each language, its clips in a row, half a second apart."""
    folder = CORPUS / "languages"
    clips = [json.loads(line) for line in (folder / "manifest.jsonl").read_bytes().splitlines()]
    return [
        _joined(code, code, [(_sound(folder / c["file"]), c) for c in clips if c["language"] == code], pause=0.5)
        for code in sorted({clip["language"] for clip in clips})
    ]


def over_music() -> Case:
    """The two-speaker meeting, with music 10 dB below the speech."""
    case = meeting("en_2_speakers")
    speech = _sound(case.path)
    pieces = [_sound(path) for path in sorted((CORPUS / "music" / "tempo").glob("*.flac"))]
    music = np.resize(np.concatenate([piece / piece.std() for piece in pieces]), len(speech))
    return Case(_saved("over_music", speech + music * speech.std() * 10 ** (_MUSIC_DECIBELS / 20)), "en", case.turns)


def monologue() -> Case:
    """All that the main speaker of the four says, with every pause cut to 0.12 s."""
    clips = _clips_of(meeting("en_4_speakers"))
    speakers = [turn["speaker"] for _, turn in clips]
    main = max(speakers, key=lambda name: sum(len(sound) for sound, turn in clips if turn["speaker"] == name))
    return _joined("monologue", "en", [(_hurried(s), turn) for s, turn in clips if turn["speaker"] == main], pause=0)


def quick_exchanges() -> Case:
    """The English turns under seven seconds, hurried, each from another speaker than the last, with no gap."""
    by_speaker: dict[object, list[tuple[Floats, Turn]]] = {}
    for sound, turn in _clips_of(meeting("en_4_speakers")) + _clips_of(meeting("en_2_speakers")):
        if len(sound) < 7 * RATE:
            by_speaker.setdefault(turn["speaker"], []).append((_hurried(sound), turn))
    clips = [clip for one_each in zip_longest(*by_speaker.values()) for clip in one_each if clip]
    return _joined("quick_exchanges", "en", clips, pause=0)


def repeated(case: Case, minutes: int) -> Path:
    """Each round is a little louder or softer than the last, so that no two are the same."""
    path = WORK / "speech" / f"{case.path.stem}_{minutes}min.wav"
    if not path.exists():
        sound = _sound(case.path)
        rounds = -(-minutes * 60 * RATE // len(sound))
        _write(path, (sound * gain for gain in np.linspace(0.6, 1, rounds)))
    return path


def _clips_of(case: Case) -> list[tuple[Floats, Turn]]:
    sound = _sound(case.path)
    return [(cut(sound, turn["start"], turn["end"]), turn) for turn in case.turns]


def _hurried(sound: Floats) -> Floats:
    loudness = levels(sound)
    reach = round(_KEPT_PAUSE_SECONDS / LEVEL_SECONDS) + 1
    kept = np.convolve(loudness > np.percentile(loudness, 95) + _PAUSE_DECIBELS, np.ones(reach), "same") > 0
    frames = sound[: len(kept) * round(LEVEL_SECONDS * RATE)].reshape(len(kept), -1)
    return frames[kept].ravel()


def _joined(name: str, language: str, clips: list[tuple[Floats, Turn]], *, pause: float) -> Case:
    parts, turns, time = [], [], 0.0
    for sound, turn in clips:
        turns.append({"start": time, "end": time + len(sound) / RATE, "speaker": turn["speaker"], "text": turn["text"]})
        parts += [sound, np.zeros(round(pause * RATE), np.float32)]
        time += len(sound) / RATE + pause
    return Case(_saved(name, np.concatenate(parts)), language, turns)


def _sound(path: Path) -> Floats:
    return np.concatenate([to_mono(block) for block in read_audio(path, Span(0, 3600), rate=RATE)])


def _saved(name: str, sound: Floats) -> Path:
    return _write(WORK / "speech" / f"{name}.wav", [sound / max(np.abs(sound).max(), 1)])


def _write(path: Path, parts: Iterable[Floats]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for part in parts:
            file.writeframes((part * 32767).astype("<i2").tobytes())
    return path
