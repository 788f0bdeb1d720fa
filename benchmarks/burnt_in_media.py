"""Real talk and real subtitle files, burnt into real footage by libass and encoded at streaming bit rates.

The fonts are those of Debian's fonts-noto-cjk, fonts-lxgw-wenkai, fonts-arphic-ukai, fonts-arphic-uming and
fonts-dejavu-core. The reader's thresholds were set on other fonts and footage, and the rewording's on other talk.
"""

import json
import math
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import pysubs2
import regex

from benchmarks.harness import CORPUS, WORK
from seehear.media.probe import probe
from seehear.media.subtitles import Cue, read_subtitle_file

_LINE_WORDS = 14
_SHORTEST = 0.5
_SILENT_SECONDS = 50
_WORD = regex.compile(r"\p{Han}|[^\W\p{Han}]+ ?")
_CARTOON = "video/odd/bbb_2500ms.ts"
_WEBCAM = "video/mediarecorder/firefox55nightly.webm"
_PHONE = "video/phone/sample_rotate_and_reflect.mp4"
_TIMECODE = "video/speech/auto_editor_example.mp4"


@dataclass(frozen=True)
class Case:
    """A video. `words` is a pattern of the corpus's talk, or a subtitle file and the cue to start at.

    A `hurried` one shows each line for the shortest time, with no gap. `tags` are in ASS, and come before each line.
    """

    name: str
    words: str | tuple[str, int]
    footage: str
    font: str
    font_size: int
    tags: str
    size: tuple[int, int] = (1280, 720)
    kilobits: int = 900
    boxed: bool = False
    hurried: bool = False
    margin: int = 36

    @property
    def path(self) -> Path:
        return WORK / "burnt_in" / f"{self.name}.mp4"


_BILINGUAL = "subtitles/sicp/lec10a.srt"
_ENGLISH = "subtitles/sicp/lec1a_512kb.mp4.srt"
_CHINESE = "subtitles/sicp/lec10a.chn.ass"
_SMALL = {"size": (854, 480), "kilobits": 500, "margin": 20}
CASES = [
    Case("overlapping", "chinese/talk/smoothconv_*_02", _CARTOON, "LXGW WenKai", 50, r"\b1\bord2\fad(120,120)"),
    Case("upright", "chinese/talk/thu_chat_[123]*", _WEBCAM, "AR PL UKai CN", 34, r"\bord2", (540, 960), margin=250),
    Case("mixed", "chinese/mixed/ascend_train_0[5-9]*", _TIMECODE, "Noto Serif CJK SC", 46, r"\bord1\shad1"),
    Case("boxed", "chinese/talk/thu_dialogue_*", _PHONE, "AR PL UMing CN", 28, r"\bord3\3a&H50&", boxed=True, **_SMALL),
    Case("two languages", (_BILINGUAL, 500), _PHONE, "LXGW WenKai", 42, r"\bord2\c&H80FFFF&", margin=20),
    Case("English", (_ENGLISH, 400), _CARTOON, "DejaVu Sans", 24, r"\bord1", **_SMALL),
    Case("half a second", (_CHINESE, 700), _WEBCAM, "AR PL UKai CN", 28, r"\bord1.5", hurried=True, **_SMALL),
]


def make(case: Case) -> tuple[list[Cue], list[dict[str, Any]]]:
    """Make the video unless it is there. Return its cues, and the turns of its talk."""
    talk = sorted(CORPUS.glob(f"{case.words}.flac")) if isinstance(case.words, str) else []
    turns, seconds = [], 0.0
    for path in talk:
        own = json.loads(path.with_suffix(".turns.json").read_text(encoding="utf-8"))
        turns += [turn | {"start": turn["start"] + seconds, "end": turn["end"] + seconds} for turn in own]
        seconds += probe(path).duration
    cues = list(_subtitle_turns(turns)) if talk else _borrow_cues(case)
    if not case.path.exists():
        _burn(case, cues, talk, max(seconds, cues[-1].end + 0.5))
    return cues, turns


def _subtitle_turns(turns: list[dict[str, Any]]) -> Iterator[Cue]:
    """Cut turns into lines that share their time by length. As in real subtitles, a word put in has no line."""
    free = 0.0
    for turn in sorted(turns, key=lambda turn: turn["start"]):
        start = max(turn["start"], free)
        clauses = [_WORD.findall(clause) for clause in regex.split(r"[，。？！]", turn["text"])]
        lines = [line for words in clauses if words for line in _split_evenly(words)]
        pace = (turn["end"] - start) / max(sum(map(len, lines)), 1)
        for line in lines if turn["end"] > free else ():
            free = start + max(len(line) * pace, _SHORTEST)
            yield Cue(round(start, 2), round(free, 2), "".join(line).strip())
            start = free


def _split_evenly(words: list[str]) -> list[list[str]]:
    count = math.ceil(len(words) / _LINE_WORDS)
    return [words[first:last] for first, last in pairwise(len(words) * part // count for part in range(count + 1))]


def _borrow_cues(case: Case) -> list[Cue]:
    name, first = case.words
    cues = read_subtitle_file(CORPUS / name).cues[int(first) :]
    if case.hurried:
        return [Cue(_SHORTEST * place, _SHORTEST * (place + 1), cue.text) for place, cue in enumerate(cues[:60], 1)]
    shift = cues[0].start - 1
    moved = [replace(cue, start=round(cue.start - shift, 2), end=round(cue.end - shift, 2)) for cue in cues]
    return [cue for cue in moved if cue.end < _SILENT_SECONDS]


def _burn(case: Case, cues: list[Cue], talk: list[Path], seconds: float) -> None:
    if not subprocess.run(["fc-list", case.font], capture_output=True, check=True).stdout:
        raise RuntimeError(f"The font {case.font} is not installed.")
    width, height = case.size
    script = pysubs2.SSAFile()
    script.info |= {"PlayResX": str(width), "PlayResY": str(height)}
    script.styles["Default"] = pysubs2.SSAStyle(
        case.font, case.font_size, shadow=0, marginv=case.margin, borderstyle=3 if case.boxed else 1
    )
    for cue in cues:
        # The second language of a bilingual line is set smaller.
        second = rf"\N{{\fs{case.font_size * 3 // 4}}}" if case.words[0] == _BILINGUAL else r"\N"
        text = f"{{{case.tags}}}" + cue.text.replace("\n", second)
        script.append(pysubs2.SSAEvent(round(cue.start * 1000), round(cue.end * 1000), text))
    case.path.parent.mkdir(parents=True, exist_ok=True)
    script.save(str(case.path.with_name("lines.ass")))
    loop = case.path.with_name("loop.mkv")
    fit = f"fps=25,scale={width}:{height}:force_original_aspect_ratio=increase,crop={width}:{height},setsar=1"
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error", "-y"]
    quick = ["-an", "-pix_fmt", "yuv420p", "-preset", "ultrafast", "-crf", "14"]
    subprocess.run([*ffmpeg, "-t", str(seconds), "-i", CORPUS / case.footage, "-vf", fit, *quick, loop], check=True)
    graph = "[0:v]ass=lines.ass"
    if talk:
        graph += ";" + "".join(f"[{place}:a]" for place in range(1, len(talk) + 1)) + f"concat=n={len(talk)}:v=0:a=1"
    inputs = [word for path in talk for word in ("-i", path)]
    rate = ["-preset", "veryfast", "-b:v", f"{case.kilobits}k", "-g", "125", "-t", str(seconds)]
    command = [*ffmpeg, "-stream_loop", "-1", "-i", loop, *inputs, "-filter_complex", graph, *rate, case.path]
    subprocess.run(command, check=True, cwd=case.path.parent)
