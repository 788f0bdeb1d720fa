"""The recordings of the speech benchmarks: real talk, pieced-together meetings, and harder mixes of those."""

import json
import random
import wave
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

import numpy as np

from benchmarks.harness import CORPUS, WORK
from seehear.media.audio import read_audio, to_mono
from seehear.speech.audio import LEVEL_SECONDS, RATE, Floats, cut, find_pause, measure_levels, normalize_level
from seehear.speech.transcript import estimate_words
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
    return _load(CORPUS / "meetings" / f"{name}.flac", name[:2])


def town_halls() -> list[Case]:
    return [_load(path) for path in sorted((CORPUS / "conversations").glob("*.mp3"))]


def earnings_call() -> Case:
    return _load(CORPUS / "long_talk" / "earnings_twitter.opus")


def real_talk() -> list[Case]:
    return [*town_halls(), *(_load(path) for path in sorted((CORPUS / "ami").glob("*.flac")))]


def timed_sentences() -> Case:
    """Return the sentences whose words have times, in a row, a second apart."""
    sentences = [_load(path) for path in sorted((CORPUS / "word_times").glob("*.flac"))]
    joined = _join("timed_sentences", "en", [(_read(case.path), case.turns[0]) for case in sentences], pause=1)
    for turn, case in zip(joined.turns, sentences, strict=True):
        shift = turn["start"]
        turn["words"] = [w | {"start": w["start"] + shift, "end": w["end"] + shift} for w in case.turns[0]["words"]]
    return joined


def on_the_phone(case: Case) -> Case:
    """Return the case as a phone line carries it: from 300 to 3,400 Hz, in the 8 bits of mu-law."""
    audio = _read(case.path)
    hertz = np.fft.rfftfreq(len(audio), 1 / RATE)
    band = np.fft.irfft(np.fft.rfft(audio) * np.interp(hertz, [200, 300, 3400, 3600], [0, 1, 1, 0]), len(audio))
    steps = np.rint(127 * np.log1p(255 * np.abs(band[::2]) / np.abs(band).max()) / np.log(256))
    path = WORK / "speech" / f"{case.path.stem}_phone.wav"
    _write(path, [np.sign(band[::2]) * np.expm1(steps / 127 * np.log(256)) / 255], RATE // 2)
    return Case(path, case.language, case.turns)


def ami() -> list[Case]:
    """Return the meetings with every stretch of speech as a turn, without words."""
    cases = []
    for path in sorted((CORPUS / "ami").glob("*.flac")):
        rows = [line.split() for line in path.with_suffix(".rttm").read_text(encoding="utf-8").splitlines()]
        turns = [{"start": float(r[3]), "end": float(r[3]) + float(r[4]), "speaker": r[7], "text": ""} for r in rows]
        cases.append(Case(path, "en", turns))
    return cases


def joined_languages() -> list[Case]:
    """Return for each language its clips in a row, half a second apart."""
    folder = CORPUS / "languages"
    clips = [json.loads(line) for line in (folder / "manifest.jsonl").read_bytes().splitlines()]
    return [
        _join(code, code, [(_read(folder / c["file"]), c) for c in clips if c["language"] == code], pause=0.5)
        for code in sorted({clip["language"] for clip in clips})
    ]


def in_a_row(name: str, language: str, clips: Iterable[tuple[Path, str]], *, pause: float) -> Case:
    """Return clips, each given with its text, as one recording."""
    return _join(name, language, [(_read(path), {"text": text}) for path, text in clips], pause=pause)


def over_music() -> Case:
    """Return the two-speaker meeting, with music 10 dB below the speech."""
    case = meeting("en_2_speakers")
    speech = _read(case.path)
    tunes = [_read(path) for path in sorted((CORPUS / "music" / "tempo").glob("*.flac"))]
    music = np.resize(np.concatenate([tune / tune.std() for tune in tunes]), len(speech))
    return Case(_save("over_music", speech + music * speech.std() * 10 ** (_MUSIC_DECIBELS / 20)), "en", case.turns)


def monologue() -> Case:
    """Return all that the main speaker of the four says, with every pause cut to 0.12 s."""
    clips = _cut_turns(meeting("en_4_speakers"))
    speakers = [turn["speaker"] for _, turn in clips]
    main = max(speakers, key=lambda name: sum(len(audio) for audio, turn in clips if turn["speaker"] == name))
    return _join("monologue", "en", [(_hurry(s), turn) for s, turn in clips if turn["speaker"] == main], pause=0)


def quick_exchanges() -> Case:
    """Return the short English turns, hurried, each from another speaker than the last, with no gap."""
    by_speaker: dict[object, list[tuple[Floats, Turn]]] = {}
    for audio, turn in _cut_turns(meeting("en_4_speakers")) + _cut_turns(meeting("en_2_speakers")):
        if len(audio) < 7 * RATE:
            by_speaker.setdefault(turn["speaker"], []).append((_hurry(audio), turn))
    clips = [clip for one_each in zip_longest(*by_speaker.values()) for clip in one_each if clip]
    return _join("quick_exchanges", "en", clips, pause=0)


def chinese(kind: str) -> list[Case]:
    """Return the files of `talk`, `mixed` or `cantonese`."""
    paths = sorted(path for path in (CORPUS / "chinese" / kind).iterdir() if path.suffix in (".flac", ".mp3"))
    return [_load(path, "yue" if kind == "cantonese" else "zh") for path in paths]


def splices(other: str, half: int, count: int) -> list[Case]:
    """Return files of three turns of 2 to 8 s, in English and `other` by turns, with gaps of 0 to 1 s.

    A turn is cut from a sentence, and has its `text`, the `share` of it that is heard, and its `language`.
    """
    chance = random.Random(f"{other}{half}")
    pools = [[one for one in _list_sentences(code)[half::2] if len(one[0]) >= 2 * RATE] for code in ("en", other)]
    cases = []
    for number in range(count):
        clips = []
        for place in range(3):
            audio, turn = chance.choice(pools[(number + place) % 2])
            seconds = chance.uniform(2.5, 7.5)
            part = cut(audio, 0, find_pause(audio, seconds - 0.5, seconds + 0.5)) if len(audio) > 8 * RATE else audio
            clips.append((normalize_level(part), turn | {"share": len(part) / len(audio)}))
        cases.append(
            _join(f"splice_{other}_{half}_{number}", "", clips, pause=(0, 0, 0.1, 0.25, 0.5, 1)[number // 2 % 6])
        )
    return cases


def short_sentences(half: int) -> list[Case]:
    """Return a file for each English or Mandarin sentence of 1 to 4 s."""
    sentences = [
        one for code in ("en", "zh") for one in _list_sentences(code)[half::2] if RATE < len(one[0]) < 4 * RATE
    ]
    return [
        _join(f"short_{half}_{number}", one[1]["language"], [one], pause=0.2) for number, one in enumerate(sentences)
    ]


@cache
def _list_sentences(language: str) -> list[tuple[Floats, Turn]]:
    """Return read and spontaneous turns of three words or more that nobody talks over, without silence around them."""
    if language == "en":
        cases = [meeting("en_2_speakers"), meeting("en_4_speakers"), *town_halls()]
    elif language == "zh":
        cases = [meeting("zh_2_speakers"), *chinese("talk")]
    else:
        cases = [case for case in joined_languages() if case.language == language]
    sentences = []
    for case in cases:
        for audio, turn in _cut_turns(case):
            voices = sum(one["start"] < turn["end"] - 0.1 and one["end"] > turn["start"] + 0.1 for one in case.turns)
            if voices == 1 and len(estimate_words(turn["text"], 0, 1)) >= 3:
                levels = measure_levels(audio)
                loud = np.flatnonzero(levels > np.percentile(levels, 95) + _PAUSE_DECIBELS) * LEVEL_SECONDS
                sentences.append((cut(audio, loud[0] - 0.05, loud[-1] + 0.1), turn | {"language": language}))
    return sentences


def repeated(case: Case, minutes: int) -> Path:
    """Write the case over and over. Each round is a little louder than the last, so that no two are the same."""
    path = WORK / "speech" / f"{case.path.stem}_{minutes}min.wav"
    if not path.exists():
        audio = _read(case.path)
        rounds = -(-minutes * 60 * RATE // len(audio))
        _write(path, (audio * gain for gain in np.linspace(0.6, 1, rounds)))
    return path


def _load(path: Path, language: str = "en") -> Case:
    return Case(path, language, json.loads(path.with_suffix(".turns.json").read_bytes()))


def _cut_turns(case: Case) -> list[tuple[Floats, Turn]]:
    audio = _read(case.path)
    return [(cut(audio, turn["start"], turn["end"]), turn) for turn in case.turns]


def _hurry(audio: Floats) -> Floats:
    loudness = measure_levels(audio)
    reach = round(_KEPT_PAUSE_SECONDS / LEVEL_SECONDS) + 1
    kept = np.convolve(loudness > np.percentile(loudness, 95) + _PAUSE_DECIBELS, np.ones(reach), "same") > 0
    frames = audio[: len(kept) * round(LEVEL_SECONDS * RATE)].reshape(len(kept), -1)
    return frames[kept].ravel()


def _join(name: str, language: str, clips: list[tuple[Floats, Turn]], *, pause: float) -> Case:
    parts, turns, time = [], [], 0.0
    for audio, turn in clips:
        turns.append(turn | {"start": time, "end": time + len(audio) / RATE})
        parts += [audio, np.zeros(round(pause * RATE), np.float32)]
        time += len(audio) / RATE + pause
    return Case(_save(name, np.concatenate(parts)), language, turns)


def _read(path: Path) -> Floats:
    return np.concatenate([to_mono(block) for block in read_audio(path, Span(0, 3600), rate=RATE)])


def _save(name: str, audio: Floats) -> Path:
    return _write(WORK / "speech" / f"{name}.wav", [audio / max(np.abs(audio).max(), 1)])


def _write(path: Path, parts: Iterable[Floats], rate: int = RATE) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        for part in parts:
            file.writeframes((part * 32767).astype("<i2").tobytes())
    return path
