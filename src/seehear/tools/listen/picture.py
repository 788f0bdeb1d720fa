"""The signal image as an attachment and a file."""

import hashlib
import io
from dataclasses import replace

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.media.pictures import MAX_BYTES, fit_size, to_picture
from seehear.operations import ResultBudget
from seehear.result import Picture
from seehear.sound.chart import draw_chart
from seehear.sound.evidence import FeatureEvidence
from seehear.sound.traces import Traces
from seehear.store.cache_folders import media_folder

_TOKENS_KEPT_FOR_TEXT = 3000
_IN_WORDS = "If you cannot see it, ask for spectral_peaks, band_energy, energy and onsets, which give it as numbers."


def draw_signal_image(traces: Traces, budget: ResultBudget, media_key: str | None) -> tuple[FeatureEvidence, Picture]:
    """Draw what has passed so far. With a key, the full-size file is kept in that medium's cache folder."""
    image = draw_chart(traces.collect(), traces.audio, traces.view)
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=2)
    data = buffer.getvalue()
    path = None
    if media_key:
        # A full disk must not cost the attachment.
        with tolerate(OSError):
            path = write_atomically(
                media_folder(media_key) / f"signal-{hashlib.sha256(data).hexdigest()[:12]}.png", data
            )
    picture = Picture(data, "image/png", *image.size, path)
    max_pixels = budget.pixels_each(1, keep_tokens=min(budget.tokens / 2, _TOKENS_KEPT_FOR_TEXT))
    if len(data) > MAX_BYTES or fit_size(image.size, max_pixels) != image.size:
        picture = to_picture(image, path=path, max_pixels=max_pixels, lossless=True)
    evidence = traces.report(0)
    facts = {"path": path and str(path), "width": image.width, "height": image.height, "plot": image.info["plot"]}
    return replace(evidence, values={**facts, **evidence.values, "remark": _IN_WORDS}), picture
