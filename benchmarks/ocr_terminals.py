"""Seeded terminal screens that are full of `l`, `1`, `I`, `O` and `0`, and of lines of one character.

Two sets share no font and no line. The reader was tuned on the first, and the second is held out.
"""

import io
import random
import string
from collections.abc import Iterator
from dataclasses import dataclass

import av
from PIL import Image, ImageDraw, ImageFont

from benchmarks.ocr_pages import Page

_SIZE = (640, 400)
_SIZES = (12, 14, 16, 20)
_ROWS = 14
_THEMES = (("#1e1e28", "#dcdcdc"), ("white", "#202020"), ("black", "#c0c0c0"), ("#300a24", "white"))


@dataclass(frozen=True)
class TerminalSet:
    """In `lines`, `{w}` is a word, `{n}` a number, `{h}` hexadecimal and `{t}` random letters and digits."""

    fonts: tuple[str, ...]
    words: str
    lines: tuple[str, ...]


TUNING = TerminalSet(
    ("DejaVuSansMono.ttf", "LiberationMono-Regular.ttf", "JetBrainsMono-Regular.ttf", "Hack-Regular.ttf"),
    "eu1 us1 url1 sha1 null local html all col1 node0 OK ERROR INFO TOKEN l1 lib pool Open IO eth0 kill yaml file1",
    (
        "$ ls -l {w} | head -1",
        "$ gcc -O0 -o {w} {w}.c",
        "error: region {w} is not {w}",
        "commit {h} ({w})",
        "{w} {w} {n} {w}",
        "key={t} {w}",
        "{w}_{w} = {w}[{n}]",
        "10.0.{n}.1:{n} v1.{n}.0",
        "$ wc -l /{w}/{w}.log",
    ),
)
HELD_OUT = TerminalSet(
    (
        "FiraCode-Regular.ttf",
        "Inconsolata.otf",
        "NotoSansMono-Regular.ttf",
        "Go-Mono.ttf",
        "mononoki-Regular.ttf",
        "NimbusMonoPS-Regular.otf",
    ),
    "ap1 db1 sda1 tty1 curl shell mysql level1 wlan0 tun0 POST DONE LOGIN ID Output poll h1 l10n xml val1 lo cpu0 Init",
    (
        "$ kubectl logs {w} --tail={n}",
        "$ curl -O http://{w}/{w}.tar",
        "Failed to mount {w} on {w}",
        "sha256:{h} {w}",
        "{w}: {n} {w}, {n} {w}",
        "Bearer {t}",
        "if {w} == {n}: {w}({w})",
        "2026-01-10 {n}:01 [{w}] {w}",
        "$ grep -l {w} {w}-{w}.txt",
    ),
)


def draw_screens(screens: TerminalSet, seed: int) -> Iterator[Page]:
    """Yield a screen for each font and size, as it comes out of an H.264 recording."""
    dice = random.Random(seed)
    for font_name in screens.fonts:
        for size in _SIZES:
            lines = [_write_line(screens, dice) for _ in range(_ROWS)]
            ground, ink = dice.choice(_THEMES)
            image = Image.new("RGB", _SIZE, ground)
            font = ImageFont.truetype(font_name, size, layout_engine=ImageFont.Layout.BASIC)
            spacing = dice.uniform(1.15, 1.35)
            for row, line in enumerate(lines):
                ImageDraw.Draw(image).text((8, 6 + row * round(size * spacing)), line, ink, font)
            yield Page(font_name, _record(image), lines)


def _write_line(screens: TerminalSet, dice: random.Random) -> str:
    if dice.random() < 0.15:
        return dice.choice("0011$2}{y#>")
    fillers = {
        "w": lambda: dice.choice(screens.words.split()),
        "n": lambda: str(dice.choice((0, 1, 10, 101, dice.randrange(200)))),
        "h": lambda: "".join(dice.choices("0123456789abcdef", k=12)),
        "t": lambda: "".join(dice.choices(string.ascii_letters + string.digits + "l1IO0" * 3, k=12)),
    }
    parts = string.Formatter().parse(dice.choice(screens.lines))
    return "".join(text + (fillers[name]() if name else "") for text, name, _, _ in parts)


def _record(image: Image.Image) -> Image.Image:
    buffer = io.BytesIO()
    with av.open(buffer, "w", "mp4") as output:
        stream = output.add_stream("libx264", 10, {"crf": "26"}, width=image.width, height=image.height)
        output.mux([*stream.encode(av.VideoFrame.from_image(image)), *stream.encode()])
    with av.open(io.BytesIO(buffer.getvalue()), "r") as recording:
        picture: Image.Image = next(recording.decode(video=0)).to_image()
        return picture
