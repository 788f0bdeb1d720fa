import pytest

from seehear.models import EMBEDDING, SEGMENTATION, speech_model
from tests.support.bilibili import Bilibili
from tests.support.internet import loopback_internet
from tests.support.shared import need_models


@pytest.fixture
def internet(tmp_path, configure):
    need_models(EMBEDDING, SEGMENTATION, speech_model("tiny"))
    with loopback_internet(tmp_path) as server:
        configure(search_site="bilibili", search_asr_model="tiny", language="en")
        yield server


@pytest.fixture
def bilibili(internet):
    return Bilibili(internet)
