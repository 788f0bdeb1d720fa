import pytest

from seehear.models import EMBEDDING
from tests.support.shared import need_models


@pytest.fixture(autouse=True)
def _embedding_model():
    need_models(EMBEDDING)
