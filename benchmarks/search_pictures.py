"""Finding a photo or a shot by its caption, beside the float SigLIP 2 in `transformers` on PyTorch.

The 500 Flickr8k photos are indexed with `video_index(visual=True)`, once as files and once as one-second shots of a
720p video, each between black bars. The first caption of the first 300, in English and in Chinese, is put to
`library_search`. `search_queries.json` names things that the photos do and do not show. The lecture is 1080p at 25
frames a second, with a new slide every 20 s and a webcam that always moves. Times leave out the loading of models.

`FLICKR_PHOTOS` names the folder that the corpus's `photos/restore.py` wrote. `SIGLIP_PYTHON` may name an interpreter
that has torch and transformers already. The peer's embeddings are kept between runs.
"""

import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np
from PIL import Image, ImageOps

import seehear
from benchmarks.harness import PROJECT, WORK, Row, cold_home, peer_python
from benchmarks.search import ask_library, hit_rate, load, write_srt
from seehear.files import replacing
from seehear.frames.shots import find_shots
from seehear.models.catalogue import PICTURES
from seehear.search.loaded_models import load_picture_encoder
from seehear.sources.resolution import open_source
from seehear.timecode import Span
from tests.support.lectures import speaker
from tests.support.media import slide

OPT_IN = True
FOLDER = WORK / "pictures"
LANGUAGES = {"en": "English", "zh": "Chinese"}
CAPTIONS = 300
TIMED_PHOTOS = 48
SPEECH_QUESTIONS = 100
LECTURE_SECONDS = 120


def run(repeats: int) -> Iterator[Row]:
    folder = Path(os.environ["FLICKR_PHOTOS"])
    rows = json.loads((folder / "captions.json").read_text(encoding="utf-8"))
    photos = [folder / row["file"] for row in rows]
    captions = {code: [row[code][0] for row in rows[:CAPTIONS]] for code in LANGUAGES}
    peers = rate_peer(photos, captions)
    with new_library():
        seehear.video_index(photos, visual=True)
        own = {code: rate(captions[code], lambda clip: photos.index(Path(clip["source"]))) for code in LANGUAGES}
        yield from compare("Caption to photo", own, "float", peers, 2)
        yield from measure_verdicts()
        yield from measure_speech_beside_pictures()
    with new_library():
        seehear.video_index(make_slideshow(photos), visual=True)
        shots = {code: rate(captions[code], lambda clip: int(clip["match"]["start"])) for code in LANGUAGES}
        yield from compare("Caption to shot", shots, "photos", own, 4)
    yield measure_speed(photos[:TIMED_PHOTOS])
    yield measure_lecture()


@contextmanager
def new_library() -> Iterator[None]:
    with cold_home() as variables, patch.dict(os.environ, variables):
        load_picture_encoder()
        yield


def load_queries() -> dict[str, list[list[str]]]:
    return json.loads(Path(__file__).with_name("search_queries.json").read_text(encoding="utf-8"))


def rate(captions: list[str], number_of: Callable[[dict], int]) -> float:
    """The share of captions whose first hit is the picture with the caption's own number."""
    firsts = (seehear.library_search(caption, max_clips=1).data["clips"][0] for caption in captions)
    return float(np.mean([number_of(clip) == number for number, clip in enumerate(firsts)]))


def compare(work: str, own: dict[str, float], name: str, peers: dict[str, float], points: int) -> Iterator[Row]:
    for code, language in LANGUAGES.items():
        gain = (own[code] - peers[code]) * 100
        figures = (f"{own[code]:.1%}", f"{name} {peers[code]:.1%}", f"{gain:+.1f} points")
        yield Row(f"{work}, first hit, {language}", *figures, f"≥ -{points} points", gain >= -points)


def run_peer(pictures: list[Path], texts: list[str], out: Path) -> None:
    python = os.environ.get("SIGLIP_PYTHON") or peer_python("siglip", "torch", "transformers", "pillow")
    request = out.with_suffix(".json")
    request.write_text(json.dumps({"pictures": list(map(str, pictures)), "texts": texts}), encoding="utf-8")
    subprocess.run([python, PROJECT / "benchmarks/peers/siglip_float.py", PICTURES.repo, request, out], check=True)


def rate_peer(photos: list[Path], captions: dict[str, list[str]]) -> dict[str, float]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (stored := FOLDER / "float.npz").exists():
        run_peer(photos, [text for texts in captions.values() for text in texts], stored)
    with np.load(stored) as embeddings:
        firsts = (embeddings["texts"] @ embeddings["pictures"].T).argmax(axis=1).reshape(len(captions), -1)
    return dict(zip(captions, (firsts == np.arange(CAPTIONS)).mean(axis=1), strict=True))


def measure_verdicts() -> Iterator[Row]:
    queries = load_queries()
    for column, language in enumerate(LANGUAGES.values()):
        present, absent = (
            np.mean([seehear.library_search(pair[column], max_clips=1).data["good_match"] for pair in queries[name]])
            for name in ("present", "absent")
        )
        yield Row(f"Called a good match, {language}", f"{present:.0%} of things shown, {absent:.0%} of things absent")


def measure_speech_beside_pictures() -> Iterator[Row]:
    videos, questions = load("tutorialvqa")
    questions = questions[:: len(questions) // SPEECH_QUESTIONS]
    with tempfile.TemporaryDirectory() as folder:
        for name, cues in videos.items():
            write_srt(Path(folder, f"{name}.srt"), cues)
        seehear.video_index(folder)
        merged, alone = ask_library(questions), ask_library(questions, ["subtitles"])
    for depth, clips in ((1, "first clip"), (5, "one of five")):
        own, peer = (hit_rate(questions, found, depth) for found in (merged, alone))
        figures = (f"{own:.1%}", f"words alone {peer:.1%}", f"{(own - peer) * 100:+.1f} points")
        yield Row(f"Questions about speech beside the photos, {clips}", *figures, "no loss", own >= peer)


def measure_speed(photos: list[Path]) -> Row:
    run_peer(photos, [], FOLDER / "timed.npz")
    with np.load(FOLDER / "timed.npz") as timed:
        peer = len(photos) / float(timed["seconds"])
    with new_library():
        own = len(photos) / time_call(lambda: seehear.video_index(photos, visual=True))
    figures = (f"{own:.1f}", f"transformers {peer:.1f}", f"{own / peer:.2f}×")
    return Row("Photos indexed a second, against embedded once decoded", *figures, "≥ 2×", own >= 2 * peer)


def measure_lecture() -> Row:
    lecture = make_lecture()
    with new_library():
        cuts = time_call(lambda: find_shots(open_source(lecture), Span(0, LECTURE_SECONDS)))
    with new_library():
        own = time_call(lambda: seehear.video_index(lecture, visual=True))
    hour = 3600 / LECTURE_SECONDS
    figures = (f"{own * hour:.0f} s", f"finding its cuts {cuts * hour:.0f} s", f"{own / cuts:.2f}× the time")
    return Row("Indexing a 1080p lecture for pictures, per hour", *figures, "< 2×", own < 2 * cuts)


def time_call(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def make_slideshow(photos: list[Path]) -> Path:
    def draw() -> Iterator[Image.Image]:
        for path in photos:
            with Image.open(path) as photo:
                yield from [ImageOps.pad(photo.convert("RGB"), (1280, 720))] * 5

    return encode_once(FOLDER / "slideshow.mp4", draw(), (1280, 720), rate=5)


def make_lecture() -> Path:
    def draw() -> Iterator[Image.Image]:
        for number in range(LECTURE_SECONDS // 20):
            lines = [f"Part {number}", *(f"Point {number * 7 + line}" * (number % 3 + 1) for line in range(3))]
            picture = slide(*lines).resize((1920, 1080))
            for frame in range(20 * 25):
                picture.paste(speaker(math.sin(frame / 8), (400, 300)), (1500, 760))
                yield picture

    return encode_once(FOLDER / "lecture.mp4", draw(), (1920, 1080), rate=25)


def encode_once(path: Path, pictures: Iterable[Image.Image], size: tuple[int, int], rate: int) -> Path:
    if not path.exists():
        with replacing(path) as draft, av.open(draft, "w", "mp4") as output:
            video = output.add_stream("libx264", rate, options={"preset": "veryfast"}, width=size[0], height=size[1])
            for picture in pictures:
                output.mux(video.encode(av.VideoFrame.from_image(picture)))
            output.mux(video.encode())
    return path
