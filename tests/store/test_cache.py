import os
import subprocess
import sys

from seehear.store.cache import CacheEntry
from seehear.store.cache_folders import clear_cache_folders, evict, leasing_folders, media_folder, media_root
from seehear.store.locks import lock_path, named_lock

DIES_IN_A_CALL = """
import os
from seehear.store.cache_folders import leasing_folders, media_folder
with leasing_folders():
    media_folder("orphan")
    os._exit(0)
"""


def fill(key, size, last_used=None):
    folder = media_folder(key)
    (folder / "frame.jpg").write_bytes(bytes(size))
    if last_used:
        os.utime(folder, (last_used, last_used))


def kept():
    return sorted(folder.name for folder in media_root().iterdir())


def test_a_value_is_found_by_its_request_and_version_alone():
    CacheEntry("film", list[int], "cuts", 1.5).save([3, 4])

    assert CacheEntry("film", list[int], "cuts", 1.5).load() == [3, 4]
    assert CacheEntry("film", list[int], "cuts", 2.5).load() is None
    assert CacheEntry("film", list[int], "cuts", 1.5, version=2).load() is None
    assert CacheEntry("other", list[int], "cuts", 1.5).load() is None


def test_eviction_goes_by_bytes_and_takes_the_least_recently_used():
    for age, key in enumerate(["oldest", "older", "old"], 1):
        fill(key, 400, last_used=age)
    for number in range(30):
        fill(f"small-{number:02}", 1, last_used=100)

    evict(media_root(), 1000)

    assert kept()[:2] == ["old", "older"]
    assert len(kept()) == 32


def test_what_was_just_used_outlives_any_limit():
    fill("stale", 400, last_used=1)
    fill("just-given", 400)

    evict(media_root(), 0, max_folders=1)

    assert kept() == ["just-given"]


def test_clearing_spares_a_running_calls_folder_until_the_call_ends():
    fill("idle", 1)
    with leasing_folders():
        fill("busy", 1)
        assert (clear_cache_folders(), kept()) == (1, ["busy"])
    assert (clear_cache_folders(), kept()) == (0, [])


def test_a_killed_call_spares_nothing():
    subprocess.run([sys.executable, "-c", DIES_IN_A_CALL], check=True)
    assert kept() == ["orphan"]

    clear_cache_folders()

    assert kept() == []


def test_clearing_leaves_a_held_lock():
    with named_lock("download"):
        clear_cache_folders()
        assert lock_path("download").exists()
