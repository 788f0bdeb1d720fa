"""Errors on recordings that guided no setting, beside faster-whisper's defaults with Whisper small in int8.

Keep it so: mend a fault that shows here on other files. The choice below was fixed before any of it was transcribed.

Each file is one whole process with the default settings and no language given. Nothing is downloaded, so Whisper small
stands in unless SenseVoice is installed. Errors are pooled and counted as in `speech` and `speech_languages`.

`HELD_OUT` names a folder with clones of these GitHub repositories. The peer's transcripts are kept there, so a second
run is seehear's alone. `HELD_OUT_LANGUAGES` is `en`, `zh` or both.

- Bank calls: role play on the phone from HarperValleyBank (Gridspace and Stanford, CC BY 4.0). All four that
  cristinagrs/call-center-speechASR-gpt-oss (a9972ed) has mixed to one channel, with the texts as people corrected them
  in cricketclub/gridspace-stanford-harper-valley (0eaa8c5).
- Answers to analysts: the last 30 sentences of the 3M and Amazon calls in GeminiLn/EarningsCall_Dataset (e168672; Qin
  and Yang, 2019, for measurement only). The text is edited: it leaves out restarts, repeated words and "you know", so
  WER counts those against an engine that writes them. "Lost" counts only the text's words that were missed or misheard.
- Mandarin talk: all nine clips from the test and validation speakers of ASCEND (Lovenia et al., CC BY-SA 4.0), who mix
  in English, in Geequlim/VoxSpell (e6d2fd2). Both clips from WenetSpeech's test sets (Zhang et al., CC BY 4.0, for
  non-commercial use) in FireRedTeam/FireRedASR (834635e).
- Read Mandarin: AISHELL (Beijing Shell Shell Technology, Apache-2.0). All ten sentences from its test set in
  foamliu/Speech-Transformer (cf917db), and sentences 401 to 420 of both speakers in QianZ423/kaldi-asr-aishell-sample
  (4e69bf1).

The corpus shares no recording with these. It has other sentences of those two AISHELL speakers, other speakers of
ASCEND, and another company's call from Qin and Yang.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from benchmarks import speech_rivals as rivals
from benchmarks.harness import Row, Run, cold_home
from benchmarks.speech_cases import Case, in_a_row
from seehear.models import SEGMENTATION, ensure_model, installed_path, speech_model
from seehear.models.speech import SENSEVOICE

OPT_IN = True
_MEASURES = {"words": {"error": "WER", "lost": "lost"}, "characters": {"error": "wrong"}}
_ANSWER_SENTENCES = 30
_READ_SENTENCES = range(401, 421)
_READING_PAUSE_SECONDS = 0.5


def run(repeats: int) -> Iterator[Row]:
    folder, languages = Path(os.environ["HELD_OUT"]), os.environ.get("HELD_OUT_LANGUAGES", "en zh").split()
    for model in (SEGMENTATION, *map(speech_model, ("parakeet", "tiny", "small"))):
        ensure_model(model)
    with cold_home(auto_setup=False) as variables, patch.dict(os.environ, variables):
        if "en" in languages:
            english = {"Bank calls": bank_calls(folder), "Answers to analysts": answers(folder)}
            yield from compare("words", english, folder)
        if "zh" in languages:
            mandarin = {"Mandarin talk": mandarin_talk(folder), "Read Mandarin": read_mandarin(folder)}
            engine = "SenseVoice" if installed_path(SENSEVOICE) else "Whisper small standing in"
            for row in compare("characters", mandarin, folder):
                yield replace(row, seehear=f"{row.seehear}, {engine}")


def compare(unit: str, sets: dict[str, list[Case]], folder: Path) -> Iterator[Row]:
    """Yield the rows of each set of recordings, and of them all."""
    everything = [case for cases in sets.values() for case in cases]
    ours = {case.path: rivals.seehear("auto", case.path, speakers=True) for case in everything}
    peers = {case.path: _run_peer_once(case.path, folder / "faster-whisper") for case in everything}
    for name, cases in (sets | {"Both": everything}).items():
        our, peer = (rivals.score(unit, cases, [runs[case.path] for case in cases]) for runs in (ours, peers))
        for measure, label in _MEASURES[unit].items():
            yield Row(
                f"{name}, {our['count']:,} {unit}: {label}",
                f"{our[measure]:.1%}",
                f"faster-whisper small, {peer[measure]:.1%}",
                f"{100 * (our[measure] - peer[measure]):+.1f} points",
            )


def bank_calls(folder: Path) -> list[Case]:
    cases = []
    for path in _find(folder, "call-center-speechASR-gpt-oss/selected_samples/*.wav"):
        lines = json.loads((folder / f"gridspace-stanford-harper-valley/data/transcript/{path.stem}.json").read_bytes())
        # A tilde marks a word that was cut off, which the scorer knows by a hyphen.
        turns = [{"start": one["offset_ms"] / 1000, "text": one["human_transcript"].replace("~", "-")} for one in lines]
        cases.append(Case(path, "en", turns))
    return cases


def answers(folder: Path) -> list[Case]:
    cases = []
    for company in ("3M Company_20170425", "Amazon.com Inc._20170202"):
        call = folder / "EarningsCall_Dataset" / company
        clips = sorted(_find(call, "Audio/*.mp3"), key=lambda path: [int(part) for part in path.stem.split("_")[1:]])
        lines = (call / "Text.txt").read_text(encoding="utf-8").splitlines()
        last = zip(clips[-_ANSWER_SENTENCES:], lines[-_ANSWER_SENTENCES:], strict=True)
        cases.append(in_a_row(company, "en", last, pause=0))
    return cases


def mandarin_talk(folder: Path) -> list[Case]:
    ascend = folder / "VoxSpell/apps/daemon/test/fixtures/ascend"
    clips = [*_find(ascend, "ascend_test_*.wav"), *_find(ascend, "ascend_validation_*.wav")]
    texts = {path: path.with_suffix(".wav.txt").read_text(encoding="utf-8") for path in clips}
    examples = folder / "FireRedASR/examples/wav"
    lines = dict(line.split(maxsplit=1) for line in (examples / "text").read_text(encoding="utf-8").splitlines())
    texts |= {path: lines[path.stem] for path in _find(examples, "TEST_*.wav")}
    return [Case(path, "zh", [{"start": 0, "text": text}]) for path, text in texts.items()]


def read_mandarin(folder: Path) -> list[Case]:
    demo = folder / "Speech-Transformer"
    results = enumerate(json.loads((demo / "results.json").read_bytes()))
    readings = {"test": [(demo / f"audios/audio_{n}.wav", one[f"gt_{n}"].removesuffix("<eos>")) for n, one in results]}
    sample = folder / "kaldi-asr-aishell-sample/AISHELL_Sample_data"
    for speaker in ("S0150", "S0252"):
        clips = [sample / f"BAC009{speaker}W{n:04}.wav" for n in _READ_SENTENCES]
        readings[speaker] = [(path, path.with_suffix(".txt").read_text(encoding="utf-8")) for path in clips]
    return [in_a_row(f"aishell_{name}", "zh", clips, pause=_READING_PAUSE_SECONDS) for name, clips in readings.items()]


def _find(folder: Path, pattern: str) -> list[Path]:
    if found := sorted(folder.glob(pattern)):
        return found
    raise FileNotFoundError(folder / pattern)


def _run_peer_once(path: Path, kept: Path) -> Run:
    transcript = kept / f"{path.stem}.json"
    if not transcript.exists():
        kept.mkdir(exist_ok=True)
        transcript.write_text(rivals.faster_whisper("small", path).stdout, encoding="utf-8")
    return Run(seconds=0, cpu_seconds=0, peak_mb=0, stdout=transcript.read_text(encoding="utf-8"))
