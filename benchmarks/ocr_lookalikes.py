"""How often `l`, `1`, `I`, `O` and `0` are confused in terminal text, beside RapidOCR as it comes.

The screens have ten monospaced fonts at 12 to 20 pixels and went through H.264. The read text is aligned with the drawn
text, and a look-alike counts as confused when another of the five, `o` or `|` stands in its place. A line of one
character counts when it is read as just that line. The fonts are Debian's fonts-dejavu-core, -liberation,
-jetbrains-mono, -hack, -firacode, -inconsolata, -noto-mono, -go, -mononoki and -urw-base35.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PIL import Image
from rapidfuzz.distance import Levenshtein

from benchmarks.harness import Row
from benchmarks.ocr_pages import Page
from benchmarks.ocr_terminals import HELD_OUT, TUNING, draw_screens
from seehear.geometry import Rect
from seehear.ocr.engine import TextLine
from seehear.ocr.order import as_text
from seehear.ocr.reader import ScreenReader

_SEED = 31
_LOOKALIKES = "l1IO0"


@dataclass
class _Tally:
    lookalikes: int = 0
    confused: int = 0
    short_lines: int = 0
    short_lines_read: int = 0
    characters: int = 0
    errors: int = 0

    def __str__(self) -> str:
        return (
            f"{self.confused} of {self.lookalikes} confused ({self.confused / self.lookalikes:.1%}), "
            f"{self.short_lines_read} of {self.short_lines} one-character lines, "
            f"{self.errors / self.characters:.1%} character errors"
        )


def run(repeats: int) -> Iterator[Row]:
    peer = _load_rapidocr()
    for name, screens in (("tuning", TUNING), ("held-out", HELD_OUT)):
        pages = list(draw_screens(screens, _SEED))
        ours = score(pages, [as_text(ScreenReader().read(page.image)) for page in pages])
        theirs = score(pages, [peer(page.image) for page in pages])
        yield Row(f"Terminal text, {len(pages)} {name} screens", str(ours), f"RapidOCR {theirs}")


def score(pages: Sequence[Page], texts: Sequence[str]) -> _Tally:
    tally = _Tally()
    for page, text in zip(pages, texts, strict=True):
        drawn = "\n".join(page.lines)
        edits = Levenshtein.editops(drawn, text)
        swaps = [(drawn[edit.src_pos], text[edit.dest_pos]) for edit in edits if edit.tag == "replace"]
        tally.lookalikes += sum(map(drawn.count, _LOOKALIKES))
        tally.confused += sum(true in _LOOKALIKES and read in _LOOKALIKES + "o|" for true, read in swaps)
        tally.characters += len(drawn)
        tally.errors += len(edits)
        for line in {line for line in page.lines if len(line) == 1}:
            tally.short_lines += page.lines.count(line)
            tally.short_lines_read += min(page.lines.count(line), text.splitlines().count(line))
    return tally


def _load_rapidocr() -> Callable[[Image.Image], str]:
    from rapidocr import RapidOCR

    engine = RapidOCR()

    def read(image: Image.Image) -> str:
        found = engine(image)
        boxes = [] if found.boxes is None else zip(found.boxes, found.txts, strict=True)
        corners = [(text, *box.min(axis=0), *box.max(axis=0)) for box, text in boxes]
        return as_text([TextLine(text, Rect.between(*map(int, edges))) for text, *edges in corners])

    return read
