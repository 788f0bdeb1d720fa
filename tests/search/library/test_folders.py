import pytest

from seehear.search.library.folders import scan_folder


def scan(folder):
    found = scan_folder(folder, wants_picture=lambda _: False)
    return [path.relative_to(folder).as_posix() for path in found.sources], dict(found.passed_over)


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_rare_formats_are_sources_and_other_files_are_counted(tmp_path):
    touch(tmp_path, "a.ac3", "b.weba", "c.MP2", "c.en.srt", "lone.vtt", "x.pdf", "y.PDF", "z.jpg", ".hidden.mp4")

    assert scan(tmp_path) == (["a.ac3", "b.weba", "c.MP2", "lone.vtt"], {".pdf": 2, ".jpg": 1})


def test_links_to_folders_are_followed_once_and_never_upwards(tmp_path):
    touch(tmp_path, "videos/real/a.mp4", "drive/b.mp4", "private.mp4")
    links = {"again": "videos/real", "linked": "drive", "twice": "drive", "real/loop": "videos", "up": "."}
    try:
        for name, target in links.items():
            (tmp_path / "videos" / name).symlink_to(tmp_path / target, target_is_directory=True)
    except OSError:
        pytest.skip("this account may not make links")

    assert scan(tmp_path / "videos")[0] == ["real/a.mp4", "linked/b.mp4"]
