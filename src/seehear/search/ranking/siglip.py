"""Pictures and sentences as embeddings that lie close when the sentence describes the picture."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seehear.models.sessions import open_session
from seehear.search.ranking.embedding import Embeddings, normalize

_PICTURE_SIZE = (224, 224)
DIMENSIONS = 768
_TOKENS = 64

# Black bars, with which a picture was fitted into a frame of another shape.
_BLACK = 20
_LEAST_BAR_SHARE = 0.02
_MOST_BAR_SHARE = 0.36


class PictureEncoder:
    """SigLIP's picture tower. Each core takes a picture of its own, which is faster than sharing one."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "pictures.onnx", threads=1)

    def embed(self, image: Image.Image) -> Embeddings:
        """Return the unit embedding of an upright RGB picture of any size."""
        pixels = np.asarray(trim_bars(image).resize(_PICTURE_SIZE, Image.Resampling.BILINEAR))
        return normalize(self._session.run(None, {"pixels": pixels})[0].ravel())

    def embed_each(self, images: Iterable[Image.Image], workers: int) -> Iterator[Embeddings]:
        """Yield the embeddings in order, reading `images` only a little ahead."""
        running: deque[Future[Embeddings]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for image in images:
                running.append(pool.submit(self.embed, image))
                if len(running) > 2 * workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


class DescriptionEncoder:
    """SigLIP's text tower."""

    def __init__(self, folder: Path, threads: int = 0) -> None:
        from sentencepiece import SentencePieceProcessor

        self._session = open_session(folder / "texts.onnx", threads)
        # The same vocabulary as `tokenizer.json` loads in a twentieth of the time, and a tenth of the memory.
        self._tokenizer = SentencePieceProcessor(model_proto=(folder / "tokenizer.model").read_bytes())

    def embed(self, text: str) -> Embeddings:
        """Return the unit embedding of a text. The model was trained on lower case, padded to a fixed length."""
        ids = [*self._tokenizer.encode(text.lower())[: _TOKENS - 1], self._tokenizer.eos_id()]
        ids += [self._tokenizer.pad_id()] * (_TOKENS - len(ids))
        return normalize(self._session.run(None, {"ids": np.array([ids], dtype=np.int64)})[0].ravel())


def trim_bars(image: Image.Image) -> Image.Image:
    """Return a picture without its bars, which would leave a model fewer pixels for what it shows."""
    is_lit = np.asarray(image.convert("L")) > _BLACK
    left, right = _find_content(is_lit.any(axis=0))
    top, bottom = _find_content(is_lit.any(axis=1))
    return image.crop((left, top, right, bottom))


def _find_content(is_lit: NDArray[np.bool_] | np.bool_) -> tuple[int, int]:
    """Return the range between two equal bars. A night sky or a terminal is dark on one side, and is kept whole."""
    size = is_lit.size
    before = int(np.argmax(is_lit))
    after = int(np.argmax(np.flip(is_lit)))
    are_bars = abs(before - after) <= size * _LEAST_BAR_SHARE <= before <= size * _MOST_BAR_SHARE
    return (before, size - after) if are_bars else (0, size)
