import pytest

from seehear.models import EMBEDDING
from tests.support.library import talk, write_subtitles
from tests.support.shared import need_models


@pytest.fixture(autouse=True)
def _embedding_model():
    need_models(EMBEDDING)


@pytest.fixture
def talks(tmp_path):
    """A folder with two subtitle files that belong to no video."""
    folder = tmp_path / "my talks"
    write_subtitles(folder / "bread.srt", talk({95: "Dissolve the yeast in warm water."}))
    write_subtitles(folder / "旧的" / "bicycle.vtt", talk({200: "Patch the punctured tyre with glue."}))
    return folder
