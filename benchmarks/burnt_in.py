"""Burnt-in subtitles: the track against the lines that were burnt in, and the transcript against what was said.

A line is found if a cue overlaps it with at least half its characters right. Any other cue is a repeat or a false one.
Wrong characters are the edit distance, with spaces and line breaks, and with all of a lost or false line.
The transcript's errors count Chinese characters and other words, without hesitations and with numbers spelt out.
Speed is the CPU time of a whole process on ten minutes of 720p, joined from the cases of that size. RapidOCR is timed
on 40 frames of the band, as it comes and with its enlarging of small pictures turned off, and that is multiplied up to
five frames a second, with neither its start nor decoding counted.
"""

import json
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import regex
from rapidfuzz.distance import Levenshtein

from benchmarks.burnt_in_media import CASES, make
from benchmarks.harness import CORPUS, SEEHEAR, WORK, Row, cold_home, peer_python, timed, timed_seehear
from seehear.media.subtitles import Cue
from seehear.text.writing import fold

Score = Counter[str]

_SECONDS = 600
_FILM = [
    "耶稣也留不住他 我说的",
    "这句话当时也是红遍网络 被各种段子模仿",
    "到现在依然经久不息",
    "这些片段中 有你喜欢的么",
]
_TRACK_ONLY = ("--frames", "0", "--no-transcript", "--json")
_SPELL_NUMBERS = """
import cn2an, json, sys
print(json.dumps([cn2an.transform(text, "an2cn") for text in json.loads(sys.argv[1])]))
"""
_PEER = """
import json, pathlib, sys, time, numpy, rapidocr
from seehear.media.frames import picture_at
pictures = (picture_at(pathlib.Path(sys.argv[1]), second) for second in range(1, 160, 4))
bands = [numpy.array(picture)[600:, :, ::-1] for picture in pictures]
seconds = []
for options in ({}, {"Det.limit_side_len": 32}):
    engine = rapidocr.RapidOCR(params=options)
    engine(bands[0])
    began = time.process_time()
    for band in bands:
        engine(band)
    seconds.append((time.process_time() - began) / len(bands))
print(json.dumps(seconds))
"""


def run(repeats: int) -> Iterable[Row]:
    film = timed_seehear("read", CORPUS / "burnt_in" / "hardsubs_zh_commentary.mp4", *_TRACK_ONLY)
    texts = [cue.text for cue in _list_cues(json.loads(film.stdout))]
    yield Row("A real film's 4 lines", f"{sum(text in _FILM for text in texts)} exact", met=texts == _FILM)
    yield from _measure_accuracy()
    yield from _measure_speed()
    yield from _measure_absence()


def _measure_accuracy() -> Iterator[Row]:
    total = Score()
    for case in CASES:
        truth, turns = make(case)
        with cold_home() as env:
            read = [*SEEHEAR, "read", case.path, "--frames", "0", "--json"]
            data = json.loads(timed(read, env).stdout)
            score = score_cues(truth, _list_cues(data))
            if turns:
                heard = json.loads(timed([*read, "--burnt-in", "off"], env).stdout)
                said, after, before = _split_words([turns, data["transcript"]["turns"], heard["transcript"]["turns"]])
                errors = (Levenshtein.distance(said, each) for each in (after, before))
                score.update(words=len(said), after=next(errors), before=next(errors))
        total += score
        yield Row(case.name, ", ".join(f"{name} {count}" for name, count in score.items()))
    found, wrong = total["found"] / total["lines"], total["wrong"] / total["characters"]
    timely, after = total["timely"] / total["found"], total["after"] / total["words"]
    work, extra = f"Lines found, of {total['lines']}", total["extra"]
    yield Row(work, f"{found:.1%}, {extra} extra", target="99%, none repeated", met=found >= 0.99 and not extra)
    yield Row(f"Characters wrong, of {total['characters']}", f"{wrong:.1%}", target="under 2%", met=wrong < 0.02)
    yield Row("Both ends within 0.2 s", f"{timely:.1%}", target="95%", met=timely >= 0.95)
    unaided = f"{total['before'] / total['words']:.1%} without the subtitles"
    yield Row(f"Transcript wrong, of {total['words']}", f"{after:.1%}", unaided, target="under 5%", met=after < 0.05)


def _measure_speed() -> Iterator[Row]:
    joined = WORK / "burnt_in" / "ten minutes.mp4"
    if not joined.exists():
        parts = joined.with_suffix(".txt")
        parts.write_text("".join(f"file '{case.path.name}'\n" for case in CASES if case.size == (1280, 720)) * 5)
        join = ["-f", "concat", "-safe", "0", "-i", parts, "-t", str(_SECONDS), "-an", "-c", "copy", joined]
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *join], check=True)
    ours = timed_seehear("read", joined, *_TRACK_ONLY)
    work = f"Ten minutes of 720p, {len(_list_cues(json.loads(ours.stdout)))} cues"
    peers = json.loads(timed([sys.executable, "-c", _PEER, joined]).stdout)
    for name, seconds in zip(("RapidOCR", "RapidOCR, not enlarging"), peers, strict=True):
        ratio = 5 * _SECONDS * seconds / ours.cpu_seconds
        peer = f"{name}: {5 * _SECONDS * seconds:.0f} CPU s"
        yield Row(work, f"{ours.cpu_seconds:.0f} CPU s", peer, f"{ratio:.1f}×", "4×", ratio >= 4)


def _measure_absence() -> Iterator[Row]:
    videos = [path for path in (*CORPUS.glob("video/*/*"), *CORPUS.glob("lectures/*.mp4")) if path.suffix != ".mp3"]
    false_tracks = 0
    costs: dict[Path, float] = {}
    for path in videos:
        auto, off = (timed_seehear("read", path, *_TRACK_ONLY, "--burnt-in", mode) for mode in ("auto", "off"))
        false_tracks += bool(_list_cues(json.loads(auto.stdout)))
        costs[path] = auto.cpu_seconds - off.cpu_seconds
    yield Row(f"False tracks in {len(videos)} videos", str(false_tracks), target="none", met=not false_tracks)
    worst = max(costs, key=costs.__getitem__)
    cost = f"{statistics.median(costs.values()):.2f} CPU s, and {costs[worst]:.2f} at most ({worst.name})"
    yield Row("Finding that there is no band", cost, target="under 0.5 CPU s", met=costs[worst] < 0.5)


def _list_cues(data: dict[str, Any]) -> list[Cue]:
    return [Cue(**cue) for track in data["subtitles"] if track["origin"] == "burnt-in" for cue in track["cues"]]


def _split_words(transcripts: Sequence[list[dict[str, Any]]]) -> list[list[str]]:
    texts = [" ".join(turn["text"] for turn in sorted(turns, key=lambda turn: turn["start"])) for turns in transcripts]
    spelt = json.loads(timed([peer_python("cn2an", "cn2an"), "-c", _SPELL_NUMBERS, json.dumps(texts)]).stdout)
    words = (regex.findall(r"\p{Han}|[^\W\p{Han}]+", fold(text.replace("[crosstalk]", ""))) for text in spelt)
    return [[word for word in own if word not in ("嗯", "呃", "额", "um", "uh")] for own in words]


def score_cues(truth: Sequence[Cue], read: Sequence[Cue]) -> Score:
    """Pair each true cue with the most like one that overlaps it, and count."""
    score = Score(lines=len(truth), characters=sum(len(cue.text) for cue in truth))
    left = list(read)
    for cue in truth:
        near = [each for each in left if each.start < cue.end and each.end > cue.start]
        best = min(near, key=lambda each: Levenshtein.distance(cue.text, each.text), default=None)
        if best is None or Levenshtein.normalized_distance(cue.text, best.text) > 0.5:
            score["wrong"] += len(cue.text)
            continue
        left.remove(best)
        is_timely = max(abs(best.start - cue.start), abs(best.end - cue.end)) <= 0.2
        score.update(found=1, timely=is_timely, wrong=Levenshtein.distance(cue.text, best.text))
    score.update(extra=len(left), wrong=sum(len(cue.text) for cue in left))
    return score
