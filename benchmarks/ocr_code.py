"""How exactly code and terminal text are read, beside RapidOCR as it comes.

Each screen has twelve lines, in a monospaced font at 12 to 20 pixels, and went through H.264. Nine lines are a stretch
of a real module of Python's library, and three are log lines with names and random codes that are full of `l`, `1`,
`I`, `O` and `0`. A line is exact when every character and space is, its indentation included. A word is silently wrong
when it is misread and not listed as doubtful. The look-alike network was trained on none of the fonts, which are
Debian's fonts-firacode, -inconsolata, -noto-mono, -go, -mononoki and -urw-base35.
"""

import io
import random
import re
import string
import sysconfig
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import av
from PIL import Image, ImageDraw, ImageFont

from benchmarks.harness import Row
from benchmarks.ocr_pages import Page
from seehear.geometry import Rect
from seehear.ocr.engine import TextLine
from seehear.ocr.order import as_text
from seehear.ocr.reader import ScreenReader

FONTS = (
    "FiraCode-Regular.ttf",
    "Inconsolata.otf",
    "NotoSansMono-Regular.ttf",
    "Go-Mono.ttf",
    "mononoki-Regular.ttf",
    "NimbusMonoPS-Regular.otf",
)
_SEED = 47
_SIZES = (12, 14, 16, 20)
_COLUMNS = 64
_THEMES = (("#1e1e28", "#dcdcdc"), ("white", "#202020"), ("black", "#c0c0c0"), ("#300a24", "white"))
_STEMS = "order user client tenant shell cell url html sql node eth sda tty utf sha level col val pool"
_ENDINGS = ("Id", "Ids", "IO", "Impl", "Ok", "_ID", "List", "0", "1", "10", "01", "l", "Url", "Info")
_LOG_LINES = ("KeyError: '{name}'", "{name}   {code}   {number}", "$ ls -l {name}", "{name}={code} in {number} ms")


def run(repeats: int) -> Iterator[Row]:
    pages = list(draw_screens(FONTS, _SEED))
    ours, peer = (_measure(pages, read) for read in (_read, _load_rapidocr()))
    for measure, figure in ours.items():
        yield Row(f"{len(pages)} screens of code: {measure}", figure, f"RapidOCR {peer[measure]}")


def draw_screens(fonts: Sequence[str], seed: int) -> Iterator[Page]:
    """Yield a screen for each font and size, as it comes out of an H.264 recording."""
    dice = random.Random(seed)
    for name in fonts:
        for size in _SIZES:
            lines = [*_pick_code(dice), *(_write_log_line(dice) for _ in range(3))]
            ground, ink = dice.choice(_THEMES)
            image = Image.new("RGB", (42 * size, 18 * size), ground)
            # Terminals and editors put each character in its cell, at a fractional pitch or a whole one.
            font = ImageFont.truetype(name, size, layout_engine=ImageFont.Layout.BASIC)
            spacing = dice.uniform(1.2, 1.4)
            for row, line in enumerate(lines):
                ImageDraw.Draw(image).text((8, 6 + row * round(size * spacing)), line, ink, font)
            yield Page(name, _record(image), lines)


def score(pages: Sequence[Page], readings: Sequence[tuple[str, Sequence[str]]]) -> dict[str, str]:
    """Compare the pages with each one's text and doubtful words."""
    counts = Counter[str]()
    for page, (text, doubtful) in zip(pages, readings, strict=True):
        doubted = {word for word in text.split() for part in doubtful if re.search(_as_whole(part), word)}
        words = Counter(" ".join(page.lines).split())
        wrong = Counter(text.split()) - words
        counts["lines"] += len(page.lines)
        counts["exact"] += (Counter(page.lines) & Counter(text.splitlines())).total()
        counts["words"] += words.total()
        counts["lost"] += (words - Counter(text.split())).total()
        counts["silent"] += sum(count for word, count in wrong.items() if word not in doubted)
        counts["doubted"] += sum(word in doubted for word in text.split())
    return {
        "lines exact": f"{counts['exact'] / counts['lines']:.1%} of {counts['lines']}",
        "words wrong": f"{counts['lost'] / counts['words']:.1%} of {counts['words']:,}",
        "words silently wrong": f"{counts['silent'] / counts['words']:.1%}",
        "words doubted": f"{counts['doubted'] / counts['words']:.1%}",
    }


def _as_whole(word: str) -> str:
    return rf"\b{word}\b" if word.isidentifier() or word.isdigit() else re.escape(word)


def _measure(pages: Sequence[Page], read: Callable[[Image.Image], tuple[str, Sequence[str]]]) -> dict[str, str]:
    read(pages[0].image)
    began = time.process_time()
    readings = [read(page.image) for page in pages]
    return score(pages, readings) | {"CPU time": f"{time.process_time() - began:.1f} s"}


def _pick_code(dice: random.Random) -> list[str]:
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    while True:
        lines = [line.rstrip() for line in dice.choice(modules).read_text("utf-8").splitlines() if line.strip()]
        starts = [index for index, line in enumerate(lines[:-9]) if line.lstrip().startswith(("def ", "class "))]
        start = dice.choice(starts or [0])
        code = textwrap.dedent("\n".join(lines[start : start + 9]))
        if starts and code.isascii() and '"""' not in code and max(map(len, code.splitlines())) <= _COLUMNS:
            return code.splitlines()


def _write_log_line(dice: random.Random) -> str:
    return dice.choice(_LOG_LINES).format(
        name=dice.choice(_STEMS.split()) + dice.choice(_ENDINGS),
        code="".join(dice.choices(string.ascii_uppercase + string.digits + "l1IO0" * 2, k=6)),
        number=dice.randrange(1100),
    )


def _record(image: Image.Image) -> Image.Image:
    buffer = io.BytesIO()
    with av.open(buffer, "w", "mp4") as output:
        stream = output.add_stream("libx264", 10, {"crf": "26"}, width=image.width, height=image.height)
        output.mux([*stream.encode(av.VideoFrame.from_image(image)), *stream.encode()])
    with av.open(io.BytesIO(buffer.getvalue()), "r") as recording:
        picture: Image.Image = next(recording.decode(video=0)).to_image()
        return picture


def _read(image: Image.Image) -> tuple[str, Sequence[str]]:
    lines = ScreenReader().read(image)
    return as_text(lines), [doubt.word for line in lines for doubt in line.doubts]


def _load_rapidocr() -> Callable[[Image.Image], tuple[str, Sequence[str]]]:
    from rapidocr import RapidOCR

    engine = RapidOCR()

    def read(image: Image.Image) -> tuple[str, Sequence[str]]:
        found = engine(image)
        boxes = [] if found.boxes is None else zip(found.boxes, found.txts, strict=True)
        corners = [(text, *box.min(axis=0), *box.max(axis=0)) for box, text in boxes]
        return as_text([TextLine(text, Rect.between(*map(int, edges))) for text, *edges in corners]), []

    return read
