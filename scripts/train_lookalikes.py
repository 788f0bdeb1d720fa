"""Train the network that tells `l`, `1`, `I`, `O` and `0` apart, and write its weights into the package.

    python -m scripts.train_lookalikes

It takes about two minutes. The lines are random, so that the network learns shapes and nothing about words. The fonts
that `benchmarks/ocr_code.py` uses, and those derived from them, must stay out of this list. On Debian they
come from fonts-{3270,agave,anonymous-pro,b612,courier-prime,crosextra-carlito,dejavu-core,fantasque-sans,hack,hermit,
jetbrains-mono,league-mono,liberation,monoid,noto-cjk,open-sans,oxygen,terminus,urw-base35}.
"""

import io
import random
import string
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from seehear.geometry import Rect
from seehear.ocr.ink import Floats, isolate_line, measure_ink
from seehear.ocr.lookalikes import (
    GLYPHS,
    GROUPS,
    MARKED_ZERO,
    WEIGHTS,
    describe_glyph,
    find_middle,
    measure_pitch,
)

MONOSPACED = (
    "3270-Regular.ttf",
    "agave-r-autohinted.ttf",
    "Anonymous Pro.ttf",
    "B612Mono-Regular.otf",
    "Courier Prime.otf",
    "Courier Prime Code.otf",
    "Courier Prime Sans.otf",
    "FantasqueSansMono-Regular.ttf",
    "Hermit-medium.otf",
    "LeagueMono-Regular.otf",
    "LeagueMono-NarrowLight.otf",
    "Monoid-Regular.ttf",
    "OxygenMono-Regular.ttf",
    "TerminusTTF-4.46.0.ttf",
)
WIDELY_USED = (
    "DejaVuSansMono.ttf",
    "DejaVuSansMono-Bold.ttf",
    "Hack-Regular.ttf",
    "JetBrainsMono-Regular.ttf",
    "LiberationMono-Regular.ttf",
    "LiberationMono-Bold.ttf",
)
PROPORTIONAL = (
    "Carlito-Regular.ttf",
    "DejaVuSans.ttf",
    "DejaVuSans-Bold.ttf",
    "DejaVuSerif.ttf",
    "LiberationSans-Regular.ttf",
    "LiberationSans-Bold.ttf",
    "LiberationSerif-Regular.ttf",
    "LiberationSerif-Italic.ttf",
    "NotoSansCJK-Regular.ttc",
    "OpenSans-Regular.ttf",
    "URWGothic-Book.otf",
)

_LINES = 14_000
_HIDDEN = (96, 48)
_EPOCHS = 16
_BATCH = 256
_RATE = 2e-3
_DECAY = 0.05
# How far the recognizer's place for a character lies from its middle, in widths of a character.
_PLACE_ERROR = 0.16
_LOOKALIKES = "ll11I|iOO00o"
_OTHERS = string.ascii_lowercase * 2 + string.ascii_uppercase + string.digits * 2 + "-_./:=()[]" + " " * 14


def main() -> None:
    fonts = MONOSPACED + WIDELY_USED * 2 + PROPORTIONAL
    dice = random.Random(0)
    examples = [example for _ in range(_LINES) for example in _make_examples(dice.choice(fonts), dice)]
    features, labels = (np.array(column) for column in zip(*examples, strict=True))
    np.savez_compressed(WEIGHTS, *(array.astype(np.float16) for array in _train(features, labels)))


@cache
def _load_font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(name, size, layout_engine=ImageFont.Layout.BASIC)


def _make_examples(font_name: str, dice: random.Random) -> Iterator[tuple[Floats, int]]:
    """Draw a random line, spoil it as recordings do, and yield the features and class of each look-alike in it."""
    length = dice.choice((1, 2, 3, 6, 12, 24, 24, 24))
    text = "".join(dice.choice(_LOOKALIKES if dice.random() < 0.45 or length == 1 else _OTHERS) for _ in range(length))
    text = text.strip()
    size = round(dice.triangular(10, 30, 12))
    drawn_size = dice.choice((size, size, 2 * size, dice.randint(size, 2 * size)))
    font = _load_font(font_name, drawn_size)
    mask = Image.new("L", (round(font.getlength(text)) + 2 * drawn_size, 3 * drawn_size))
    ImageDraw.Draw(mask).text((drawn_size, drawn_size), text, 255, font)
    scale = size / drawn_size
    mask = mask.resize((round(mask.width * scale), 3 * size), Image.Resampling.BICUBIC)
    indices = [index for index, character in enumerate(text) if character in _LOOKALIKES]
    if not indices or (box := mask.point(lambda level: 255 * (level > 50)).getbbox()) is None:
        return
    pixels = _record(mask, dice)
    cut = pixels[Rect.between(*box).padded(1, 1).slices]
    line = isolate_line(cut, size if length == 1 and dice.random() < 0.7 else 0)
    shift = (line.shape[1] - cut.shape[1]) / 2 - (box[0] - 1)
    middles = [(font.getlength(text[:index]) + font.getlength(text[: index + 1])) / 2 for index in indices]
    places = [(drawn_size + middle) * scale + shift + dice.gauss(0, _PLACE_ERROR * 0.6 * size) for middle in middles]
    ink = measure_ink(line)
    pitch = measure_pitch(ink, text)
    # The reader cannot tell a monospaced font by a short line, and is sometimes wrong about a long one.
    is_monospaced = length > 3 and dice.random() < (0.03 if font_name in PROPORTIONAL else 0.85)
    classes = text.replace("0", MARKED_ZERO) if _marks_its_zero(font_name) else text
    for index, place in zip(indices, places, strict=True):
        yield describe_glyph(ink, find_middle(ink, place, pitch), pitch, is_monospaced), GLYPHS.index(classes[index])


@cache
def _marks_its_zero(font_name: str) -> bool:
    mask = Image.new("L", (200, 200))
    ImageDraw.Draw(mask).text((20, 20), "0", 255, _load_font(font_name, 100))
    zero = np.asarray(mask.crop(mask.getbbox()))
    return bool(zero[len(zero) // 3 : -len(zero) // 3, zero.shape[1] // 2].max() > 128)


def _record(mask: Image.Image, dice: random.Random) -> NDArray[np.uint8]:
    """Colour a line's mask, make its strokes lighter or heavier, and compress it."""
    ground, ink = dice.sample((dice.randint(0, 60), dice.randint(170, 255)), 2)
    gamma = 2 ** dice.uniform(-0.6, 0.6)
    picture = mask.point([round(ground + (ink - ground) * (level / 255) ** gamma) for level in range(256)])
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=dice.randint(40, 100))
    return np.asarray(Image.open(buffer).convert("RGB"))


def _train(features: Floats, labels: NDArray[np.int64]) -> list[Floats]:
    """Fit the layers with AdamW. Each glyph competes only within its group."""
    dice = np.random.default_rng(0)
    arrays: list[Floats] = []
    for inputs, outputs in pairwise((features.shape[1], *_HIDDEN, len(GLYPHS))):
        arrays += [np.float32(dice.normal(0, inputs**-0.5, (inputs, outputs))), np.zeros(outputs, np.float32)]
    group_of = np.repeat(range(len(GROUPS)), list(map(len, GROUPS)))
    means, squares = ([np.zeros_like(array) for array in arrays] for _ in range(2))
    batches = [
        batch for _ in range(_EPOCHS) for batch in np.array_split(dice.permutation(len(labels)), len(labels) // _BATCH)
    ]
    for step, batch in enumerate(batches):
        rate = _RATE * min(step / 200, 1 - step / len(batches))
        noisy = features[batch] + 0.1 * dice.standard_normal(features[batch].shape, np.float32)
        gradients = _find_gradients(arrays, noisy, labels[batch], group_of == group_of[labels[batch], None])
        for array, gradient, mean, square in zip(arrays, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            array -= rate * (mean / (np.sqrt(square) + 1e-8) + _DECAY * array)
    return arrays


def _find_gradients(
    arrays: list[Floats], features: Floats, labels: NDArray[np.int64], rivals: NDArray[np.bool_]
) -> list[Floats]:
    """Backpropagate the cross-entropy, with the targets smoothed so that no shape is ever taken as certain."""
    inputs = [features]
    for weights, bias in zip(arrays[:-2:2], arrays[1:-2:2], strict=True):
        inputs.append(np.maximum(inputs[-1] @ weights + bias, 0))
    scores = inputs[-1] @ arrays[-2] + arrays[-1]
    error = np.exp(scores - scores.max(axis=1, keepdims=True)) * rivals
    error = error / error.sum(axis=1, keepdims=True) - 0.004 * rivals / rivals.sum(axis=1, keepdims=True)
    error[np.arange(len(labels)), labels] -= 0.996
    error = error.astype(np.float32) / len(labels)
    gradients: list[Floats] = []
    for layer, weights in zip(reversed(inputs), reversed(arrays[::2]), strict=True):
        gradients = [layer.T @ error, error.sum(axis=0), *gradients]
        error = (error @ weights.T) * (layer > 0)
    return gradients


if __name__ == "__main__":
    main()
