import numpy as np
import pytest

from seehear.models.catalogue import PICTURES
from seehear.search.loaded_models import load_description_encoder, load_picture_encoder
from tests.search.ranking.make_siglip_reference import REFERENCE, TEXTS
from tests.support.scenes import SCENES
from tests.support.shared import need_models


@pytest.fixture
def reference():
    need_models(PICTURES)
    with np.load(REFERENCE) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def test_pictures_are_embedded_as_the_reference_implementation_does(reference):
    ours = np.stack(list(load_picture_encoder().embed_each((draw() for draw in SCENES.values()), workers=2)))

    assert (ours * reference["pictures"]).sum(axis=1).min() > 0.98


def test_texts_are_embedded_as_the_reference_implementation_does(reference):
    ours = np.stack([load_description_encoder().embed(text) for text in TEXTS])

    assert (ours * reference["texts"]).sum(axis=1).min() > 0.99
