import pytest

from seehear.speech.pipeline.cores import share_cores


@pytest.mark.parametrize("cores", [1, 2, 4, 6, 8, 12, 16, 64])
def test_every_core_is_used_and_none_twice(cores):
    share = share_cores(cores)

    assert share.workers * share.threads == cores
