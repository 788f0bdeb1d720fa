"""Finding and recognizing lines of text, with the models inside RapidOCR's wheel."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from seehear.errors import ErrorCode, SeehearError
from seehear.geometry import Rect
from seehear.ocr.doubts import Doubt
from seehear.runtimes import import_runtime

Pixels = NDArray[np.uint8]
"""Rows of blue, green and red, as the models expect them."""

# Finding lines needs less detail than reading them, which is done on the full-size picture.
_DETECTION_EDGE = 1600
_STRIDE = 32
_BORDER = 8
_LINE_HEIGHT = 48
_LIKELY = 0.3
_MIN_FILL = 0.7
# The model names a character a little after its middle.
_PLACE_IN_STEP = 0.15
_MIN_SCORE = 0.6
# Icons and textures come out as one or two doubtful characters.
_MIN_SCORE_OF_SHORT_TEXT = 0.9
_MIN_SCORE_AMONG_ASCII = 0.35
# A second choice with this probability makes a character doubtful.
_MIN_RIVAL = 0.1
_ASCII_PRIOR = 5000
_INK_PRIOR = 10


@dataclass(frozen=True)
class TextLine:
    """A line of text and where it is.

    Attributes:
        doubts: The words that may be misread.
        pitch: The width of a character's cell if the line is seen to be monospaced, else 0.
        lead: How far right of the area's edge the text starts.
        window: The window, pane or box that the line stands in.
    """

    text: str
    area: Rect
    doubts: tuple[Doubt, ...] = ()
    pitch: float = 0.0
    lead: int = 0
    window: Rect | None = None


@dataclass(frozen=True)
class RecognizedLine:
    """A line's text, and for each character but the spaces what the model saw.

    Attributes:
        places: About where its middle lies across the picture.
        probabilities: A row with the probability of each ASCII code in its place.
        rivals: By its number, the model's second choice for each character of which it is not sure.
    """

    text: str
    places: list[float]
    probabilities: NDArray[np.float32]
    rivals: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outline:
    """Where a line was found: its four corners, clockwise from the top left, and how sure the detector is."""

    corners: NDArray[np.float32]
    score: float = 1.0

    @property
    def area(self) -> Rect:
        left, top = self.corners.min(axis=0)
        right, bottom = self.corners.max(axis=0)
        return Rect.between(int(left), int(top), math.ceil(right), math.ceil(bottom))

    @property
    def is_level(self) -> bool:
        return bool(abs(self.corners[0, 1] - self.corners[1, 1]) < self.area.height / 3)

    def straighten(self, pixels: Pixels) -> Pixels:
        from rapidocr.utils.process_img import get_rotate_crop_image

        return np.asarray(get_rotate_crop_image(pixels, self.corners.round()))


def unload_models() -> None:
    _load_detector.cache_clear()
    _load_recognizer.cache_clear()


def find_lines(
    pixels: Pixels, top: int, bottom: int, find_barriers: Callable[[list[Outline]], list[Rect]] = lambda _: []
) -> list[Outline]:
    """Find the lines between two heights of a picture.

    `find_barriers` is shown them, and names the places across which none may run.
    """
    scale = min(1.0, _DETECTION_EDGE / math.sqrt(pixels.shape[0] * pixels.shape[1] * 16 / 9))
    size = max(round(pixels.shape[1] * scale), 1), max(round((bottom - top) * scale), 1)
    strip = cv2.resize(pixels[top:bottom], size, interpolation=cv2.INTER_AREA)
    # A border keeps text at the very edge, and filling up to the stride spares a resize that would blur it.
    fill = [(_BORDER, _BORDER + -(side + 2 * _BORDER) % _STRIDE) for side in strip.shape[:2]]
    padded = np.pad(strip, [*fill, (0, 0)], mode="edge")
    detector = _load_detector()
    probability = detector.session(cv2.dnn.blobFromImage(padded, 1 / 127.5, mean=(127.5,) * 3))
    _part_combs(probability[0, 0])
    limits = pixels.shape[1], pixels.shape[0]

    def trace() -> list[Outline]:
        found, scores = detector.postprocess_op(probability, padded.shape[:2])
        outlines = [
            Outline(np.clip((corners - _BORDER) / scale + (0, top), 0, limits).astype(np.float32), score)
            for corners, score in zip(found, scores, strict=True)
        ]
        return [outline for outline in outlines if min(outline.area.size) > 3]

    outlines = trace()
    barriers = find_barriers(outlines)
    for barrier in barriers:
        inside = barrier._replace(y=barrier.y - top).scaled((limits[0], bottom - top), size).padded(1, 0)
        probability[0, 0, _BORDER:, _BORDER:][inside.slices] = 0
    return trace() if barriers else outlines


def _part_combs(probability: NDArray[np.float32]) -> None:
    """Cut lines from the column of prompts or bullets that joins them. A shape that is mostly empty would be lost."""
    mask = cv2.dilate((probability > _LIKELY).astype(np.uint8), np.ones((2, 2), np.uint8))
    _, labels, spots, _ = cv2.connectedComponentsWithStats(mask)
    for label, (left, top, width, height, count) in enumerate(spots.tolist()[1:], 1):
        window = slice(top, top + height), slice(left, left + width)
        shape = labels[window] == label
        if count < _MIN_FILL * math.prod(cv2.minAreaRect(np.argwhere(shape).astype(np.int32))[1]):
            widths = shape.sum(axis=1)
            is_line = widths > 2 * np.percentile(widths, 20)
            is_beside = (np.convolve(is_line, np.ones(5))[2:-2] > 0) & ~is_line
            probability[window][shape & is_beside[:, None]] = 0


def recognize(line: Pixels, *, among_ascii: bool = False) -> RecognizedLine:
    """Read a picture of one line. The text is empty where the model is in doubt.

    A line that stands `among_ascii` is likely more of the same. Alone, `#` passes for 井 and `0` for 日.
    """
    model = _load_recognizer()
    shape = max(line.shape[1] / line.shape[0], 1)
    steps = model.session(model.resize_norm_img(line, shape)[None])[0]
    if among_ascii:
        steps[:, _list_ascii_classes()] *= _ASCII_PRIOR
        # The caller has seen ink there, so the blank is unlikely.
        steps[:, 0] /= _INK_PRIOR
        steps /= steps.sum(axis=1, keepdims=True)
    best = steps.argmax(axis=1)
    # Class 0 is CTC's blank, and a class that repeats with no blank between is one character.
    columns = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    characters = [model.postprocess_op.character[index] for index in best[columns]]
    text = "".join(characters).strip()
    needed = _MIN_SCORE if len(text) > 2 else _MIN_SCORE_AMONG_ASCII if among_ascii else _MIN_SCORE_OF_SHORT_TEXT
    if not text or steps[columns, best[columns]].mean() < needed:
        return RecognizedLine("", [], np.zeros((0, 128), np.float32))
    inked = [column for column, written in zip(columns, characters, strict=True) for _ in written.strip()]
    step = shape * line.shape[0] / len(steps)
    places = [(column + _PLACE_IN_STEP) * step for column in inked]
    rivals = {}
    for number in np.flatnonzero(steps[inked, best[inked]] < 1 - _MIN_RIVAL).tolist():
        classes = np.argpartition(-steps[inked[number]], (1, 2, 3))[1:4]
        # A blank or a space as the second choice only says that the character lies between two steps.
        rival = next(index for index in classes if index and model.postprocess_op.character[index].strip())
        if steps[inked[number], rival] > _MIN_RIVAL:
            rivals[number] = model.postprocess_op.character[rival]
    return RecognizedLine(text, places, steps[inked][:, _list_ascii_classes()], rivals)


@cache
def _list_ascii_classes() -> list[int]:
    """Return the model's class for each ASCII code, and the blank for those that it lacks."""
    classes = {character: index for index, character in enumerate(_load_recognizer().postprocess_op.character)}
    return [classes.get(chr(code), 0) for code in range(128)]


@cache
def _load_detector() -> Any:
    options = _build_options("det", limit_type="min", limit_side_len=0, thresh=_LIKELY, box_thresh=0.5)
    from rapidocr.ch_ppocr_det import TextDetector

    return TextDetector(options)


@cache
def _load_recognizer() -> Any:
    # One line at a time at its own width: a batch is padded to its longest line, which only costs time on a CPU.
    shape = [3, _LINE_HEIGHT, _LINE_HEIGHT]
    options = _build_options("rec", lang_type="ch", font_path=None, rec_batch_num=1, rec_img_shape=shape)
    from rapidocr.ch_ppocr_rec import TextRecognizer

    return TextRecognizer(options)


def _build_options(task: str, **options: Any) -> Any:
    """Build RapidOCR's options for one model. Given a ready session, it has nothing to download."""
    onnxruntime = import_runtime("onnxruntime")
    import rapidocr
    from omegaconf import OmegaConf
    from rapidocr.utils.log import logger

    onnxruntime.disable_telemetry_events()
    logger.setLevel(logging.CRITICAL)
    model = max(Path(rapidocr.__file__).with_name("models").glob(f"*_{task}_*.onnx"), default=None)
    if model is None:
        raise SeehearError(ErrorCode.OCR_UNAVAILABLE, "The rapidocr package has lost its models. Install it again.")
    tuning = onnxruntime.SessionOptions()
    tuning.log_severity_level = 4
    # Every picture has another shape, so memory kept for one would only pile up.
    tuning.enable_cpu_mem_arena = False
    # Spinning threads of one model would take the cores from the other.
    tuning.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model, tuning, providers=["CPUExecutionProvider"])
    options |= {"engine_type": rapidocr.EngineType.ONNXRUNTIME, "session": session}
    return OmegaConf.create(options, flags={"allow_objects": True})
