"""On-screen text against RapidOCR as it comes, with the same models.

Each is one whole process that reads the same seeded pictures, with nothing cached: unrelated pages of four kinds, and
a terminal session in which every second frame changes. The error is the edit distance between the drawn text and the
read text, spaces included, over the drawn length. Rows count in order. RapidOCR's boxes are sorted into rows first.
The last row looks for a known title in a real screencast.
"""

import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from benchmarks.harness import CORPUS, Row, Run, cold_home, in_turn, timed, timed_seehear
from benchmarks.ocr_pages import Page, pages, session

_SEED = 20
_TITLE = "Secret Redaction in claude-replay"

_OURS = """
import json, pathlib, sys
from seehear.ocr.pipeline import read_pictures
print(json.dumps([read.text for read in read_pictures(list(map(pathlib.Path, sys.argv[1:])), owner=None)]))
"""
_PEER = """
import json, sys
from rapidocr import RapidOCR
engine, texts = RapidOCR(), []
for name in sys.argv[1:]:
    found, rows = engine(name), []
    boxes = [] if found.boxes is None else zip(found.boxes, found.txts)
    for box, text in sorted(boxes, key=lambda item: item[0][:, 1].mean()):
        middle, height = box[:, 1].mean(), box[:, 1].max() - box[:, 1].min()
        if not rows or middle - rows[-1][0] > height / 2:
            rows.append((middle, []))
        rows[-1][1].append((box[0, 0], text))
    texts.append("\\n".join(" ".join(text for _, text in sorted(cells)) for _, cells in rows))
print(json.dumps(texts))
"""


def run(repeats: int) -> Iterable[Row]:
    yield from _compared("8 unrelated 720p pages", pages(_SEED, 2), repeats)
    yield from _compared("8 frames of a terminal session", session(_SEED, 8), repeats)
    screencast = CORPUS / "video" / "screencast" / "claude_replay_demo.mp4"
    if screencast.exists():
        done = timed_seehear("read", screencast, "--ocr", "--no-transcript", "--json")
        texts = [frame["text"] for frame in json.loads(done.stdout)["frames"]]
        work, found = f"{len(texts)} frames of a real screencast", any(_TITLE in text for text in texts)
        yield Row(work, f"{done.seconds:.1f} s", target=f'finds "{_TITLE}"', met=found)


def _compared(work: str, drawn: list[Page], repeats: int) -> Iterable[Row]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.png") for index in range(len(drawn))]
        for page, path in zip(drawn, paths, strict=True):
            page.image.save(path)

        def ours() -> Run:
            with cold_home() as env:
                return timed([sys.executable, "-c", _OURS, *paths], env)

        own, peer = in_turn(repeats, own=ours, peer=lambda: timed([sys.executable, "-c", _PEER, *paths])).values()
    ratio = f"{peer.seconds / own.seconds:.1f}x as fast ({peer.cpu_seconds / own.cpu_seconds:.1f}x by CPU time)"
    yield Row(work, _cost(own), f"RapidOCR {_cost(peer)}", ratio)
    for kind in dict.fromkeys(page.kind for page in drawn):
        yield Row(f"Character errors, {kind}", _errors(drawn, own, kind), f"RapidOCR {_errors(drawn, peer, kind)}")


def _cost(done: Run) -> str:
    return f"{done.seconds:.1f} s, {done.peak_mb:.0f} MB"


def _errors(drawn: list[Page], done: Run, kind: str) -> str:
    texts = json.loads(done.stdout.splitlines()[-1])
    pairs = [("\n".join(page.lines), text) for page, text in zip(drawn, texts, strict=True) if page.kind == kind]
    return f"{sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(truth) for truth, _ in pairs):.1%}"
