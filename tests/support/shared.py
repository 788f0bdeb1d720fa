"""What lies outside the project: the corpus, models and programs. Each skips the test where it is absent."""

import os
import shutil
from pathlib import Path

import pytest

from seehear import SeehearError
from seehear.models import EVENTS, VOICES, ensure_model, installed_path

PROJECT = Path(__file__).resolve().parents[2]
SHARED = PROJECT.parent / "shared"
_REAL_HUB = os.environ.get("HF_ENDPOINT", "")


def corpus(relative):
    path = SHARED / "corpus" / relative
    if not path.exists():
        pytest.skip(f"../shared/corpus/{relative} is absent")
    return path


def need_models(*models):
    """Download models, which nothing else in a test can. The two with test copies in ../shared are not fetched."""
    for model in models:
        if model in (VOICES, EVENTS) and not installed_path(model):
            pytest.skip(f"the {model.component} model is neither in ../shared/models nor installed")
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("HF_ENDPOINT", _REAL_HUB)
                ensure_model(model)
        except SeehearError as error:
            pytest.skip(error.message)


def need_programs(*names):
    for name in names:
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")
