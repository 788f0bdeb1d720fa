"""Which files are one medium, and which hold the same content."""

import os
import random
import shutil
import tarfile

import pytest

from seehear.store import identity
from seehear.store.identity import has_only_grown, lasting_id, media_key

SIZE = 2_000_000
BETWEEN_THE_SAMPLES = 60_000


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.wav").write_bytes(random.Random(1).randbytes(SIZE))
    return tmp_path / "a.wav"


def overwrite(path, offset, content):
    """Change a file in place, and set its time back."""
    before = path.stat()
    with path.open("r+b") as opened:
        opened.seek(offset)
        opened.write(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_the_key_lasts_through_a_move_a_copy_a_new_time_and_tar(file, tmp_path):
    key = media_key(file)
    copy = shutil.copyfile(file, tmp_path / "copy.wav")
    with tarfile.open(tmp_path / "backup.tar", "w", format=tarfile.GNU_FORMAT) as backup:
        backup.add(file, "restored.wav")
    shutil.unpack_archive(tmp_path / "backup.tar", tmp_path, filter="data")
    moved = file.rename(tmp_path / "b.wav")
    os.utime(moved, (1e9, 1e9))

    assert {media_key(path) for path in (copy, moved, tmp_path / "restored.wav")} == {key}


@pytest.mark.skipif(os.name == "nt", reason="Windows does not tell when a file last changed")
def test_a_change_in_place_gives_the_same_medium_a_new_key_though_its_time_is_kept(file):
    original, key = file.read_bytes(), media_key(file)

    overwrite(file, BETWEEN_THE_SAMPLES, bytes(100))
    assert lasting_id(media_key(file)) == key != media_key(file)

    file.write_bytes(original)
    assert media_key(file) == key


def test_a_file_that_grows_and_is_renamed_stays_one_medium(file, tmp_path):
    key = media_key(file)
    overwrite(file, 4, b"new size")
    overwrite(file, SIZE, random.Random(2).randbytes(SIZE))
    finished = file.rename(tmp_path / "finished.wav")

    assert lasting_id(media_key(finished)) == key != media_key(finished)
    assert has_only_grown(finished, media_key(finished), key)


def test_a_file_that_is_changed_and_grows_has_not_only_grown(file):
    key = media_key(file)
    overwrite(file, BETWEEN_THE_SAMPLES, bytes(100))
    overwrite(file, SIZE, b"more")

    assert lasting_id(media_key(file)) == key
    assert not has_only_grown(file, media_key(file), key)


def test_other_content_and_a_compilation_are_other_media(file, tmp_path):
    key = media_key(file)
    (tmp_path / "both.wav").write_bytes(file.read_bytes() * 2)
    assert lasting_id(media_key(tmp_path / "both.wav")) != key

    file.write_bytes(random.Random(3).randbytes(SIZE))
    assert lasting_id(media_key(file)) != key


def test_two_episodes_that_open_with_the_same_moved_file_are_two_media(file, tmp_path):
    media_key(file)
    opening = file.rename(tmp_path / "moved.wav").read_bytes()
    for number in (1, 2):
        (tmp_path / f"{number}.wav").write_bytes(opening + random.Random(number).randbytes(SIZE * number))

    assert lasting_id(media_key(tmp_path / "1.wav")) != lasting_id(media_key(tmp_path / "2.wav"))


def test_a_video_in_two_files_changes_with_its_sound(file, tmp_path):
    picture = file.rename(tmp_path / "video.m4s")
    (tmp_path / "audio.m4s").write_bytes(b"half")
    key = media_key(picture)

    (tmp_path / "audio.m4s").write_bytes(b"half and the rest")

    assert lasting_id(media_key(picture)) == key != media_key(picture)


def test_two_files_of_mostly_silence_are_two_media(tmp_path):
    for number in (1, 2):
        (tmp_path / f"{number}.wav").write_bytes(bytes(BETWEEN_THE_SAMPLES) + bytes([number]) + bytes(SIZE))
        os.utime(tmp_path / f"{number}.wav", (1e9, 1e9))

    assert lasting_id(media_key(tmp_path / "1.wav")) != lasting_id(media_key(tmp_path / "2.wav"))


def test_a_large_file_is_only_sampled_until_costly_work_depends_on_it(file, monkeypatch):
    monkeypatch.setattr(identity, "QUICK_BYTES", SIZE // 2)
    first = media_key(file)
    os.utime(file, (1e9, 1e9))
    touched = media_key(file)
    assert lasting_id(touched) == first != touched

    identity.record_checksum(file, touched)
    os.utime(file, (2e9, 2e9))
    assert media_key(file) == touched
