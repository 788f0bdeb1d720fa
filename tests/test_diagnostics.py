import pytest

from tests.support.interfaces import cli
from tests.support.media import make_video


@pytest.mark.parametrize("way", ["flag", "leading flag", "setting", "none"])
@pytest.mark.slow
def test_a_swallowed_error_is_logged_only_when_verbose(way, home, tmp_path, configure):
    command = ["frames", make_video(tmp_path / "a.mp4", seconds=1), "--at", "0"]
    cli(*command)
    for entry in home.glob("cache/media/*/results/*.json"):
        entry.write_bytes(b"damaged")
    configure(verbose=way == "setting")

    done = cli(*["--verbose"] * (way == "leading flag"), *command, *["--verbose"] * (way == "flag"))

    assert done.returncode == 0
    assert ("store.cache.load went on after ValueError" in done.stderr) == (way != "none")
