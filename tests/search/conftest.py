import pytest

from seehear.models import EMBEDDING
from seehear.models.catalogue import PICTURES, RERANKER
from tests.support.library import talk, write_subtitles
from tests.support.scenes import SCENES, make_scenes_video
from tests.support.shared import need_models


@pytest.fixture
def talks(tmp_path):
    """A folder with two subtitle files that belong to no video."""
    need_models(EMBEDDING, RERANKER)
    folder = tmp_path / "my talks"
    write_subtitles(folder / "bread.srt", talk({95: "Dissolve the yeast in warm water."}))
    write_subtitles(folder / "旧的" / "bicycle.vtt", talk({200: "Patch the punctured tyre with glue."}))
    return folder


@pytest.fixture
def scenes_video(tmp_path):
    """A silent video that shows each of `SCENES` for two seconds."""
    need_models(PICTURES)
    return make_scenes_video(tmp_path / "scenes.mp4")


@pytest.fixture
def photos(tmp_path):
    """A folder with a picture of each of `SCENES`, under a name that tells nothing."""
    need_models(PICTURES)
    folder = tmp_path / "photos"
    folder.mkdir()
    for number, (draw, suffix) in enumerate(zip(SCENES.values(), ("jpg", "PNG", "webp"), strict=True)):
        draw().save(folder / f"IMG_{number}.{suffix}")
    return folder
