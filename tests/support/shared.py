"""What lies outside the project: the corpus, models, programs, fonts and large packages.

Each skips the test where it is absent. Each but a small model also leaves the test out of a quick run.
"""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import ImageFont

from seehear import SeehearError
from seehear.models import EVENTS, SEGMENTATION, VOICES, ensure_model
from seehear.models.speech import IDENTIFIER
from tests.support.tiers import leave_out_of_quick_run

PROJECT = Path(__file__).resolve().parents[2]
SHARED = PROJECT.parent / "shared"
QUICK_MODELS = (IDENTIFIER, SEGMENTATION, VOICES, EVENTS)
"""All that a quick run may download. The first is Whisper tiny."""
_REAL_HUB = os.environ.get("HF_ENDPOINT", "")


def corpus(relative):
    leave_out_of_quick_run("needs the corpus")
    path = SHARED / "corpus" / relative
    if not path.exists():
        pytest.skip(f"../shared/corpus/{relative} is absent")
    return path


def need_models(*models):
    """Download models from the hub, which nothing else in a test can. No maker's own address is asked."""
    for model in models:
        if model not in QUICK_MODELS:
            leave_out_of_quick_run(f"needs the model {model.local_name}")
    for model in models:
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("HF_ENDPOINT", _REAL_HUB)
                ensure_model(replace(model, url=""))
        except SeehearError as error:
            pytest.skip(error.message)


def fetch_quick_models():
    """Download what the hub has of them now, so that no test depends on which ran before it."""
    for model in QUICK_MODELS:
        with suppress(pytest.skip.Exception):
            need_models(model)


def need_programs(*names):
    for name in names:
        leave_out_of_quick_run(f"needs the program {name}")
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")


def need_package(name):
    """Import a module that the group `test` does not install."""
    leave_out_of_quick_run(f"needs the package {name.partition('.')[0]}")
    return pytest.importorskip(name)


def need_font(name, size, **options):
    leave_out_of_quick_run("needs a font")
    try:
        return ImageFont.truetype(name, size, **options)
    except OSError:
        pytest.skip(f"the font {name} is not installed")
