"""Writes `siglip_reference.npz` with the float model in `transformers`.

Usage: python -m tests.search.ranking.make_siglip_reference PYTHON [MODEL], where PYTHON has torch and transformers.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from seehear.models.catalogue import PICTURES
from tests.support.scenes import SCENES
from tests.support.shared import PROJECT

REFERENCE = Path(__file__).with_name("siglip_reference.npz")
TEXTS = ["A House with a red roof", "一个黄色的笑脸", "more words than fit " * 30]


def write_reference(python, model=PICTURES.repo):
    with tempfile.TemporaryDirectory() as folder:
        pictures = [f"{folder}/{number}.png" for number in range(len(SCENES))]
        for draw, path in zip(SCENES.values(), pictures, strict=True):
            draw().save(path)
        request = Path(folder, "request.json")
        request.write_text(json.dumps({"pictures": pictures, "texts": TEXTS}), encoding="utf-8")
        subprocess.run([python, PROJECT / "benchmarks/peers/siglip_float.py", model, request, REFERENCE], check=True)
    with np.load(REFERENCE) as found:
        halves = {name: found[name].astype(np.float16) for name in ("pictures", "texts")}
    np.savez(REFERENCE, **halves)


if __name__ == "__main__":
    write_reference(*sys.argv[1:])
