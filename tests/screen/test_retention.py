import os
import shutil
import time
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

import seehear
from seehear.screen.capture.manifest import Manifest, ManifestFrame
from seehear.screen.retention import prune_screen_data
from tests.promises.make_home import HOMES
from tests.support.interfaces import cli


def write_capture(folder, words):
    folder.mkdir(parents=True)
    image = Image.new("RGB", (320, 80), "white")
    ImageDraw.Draw(image).text((10, 20), words, "black", ImageFont.load_default(30))
    image.save(folder / "0000.jpg")
    frame = ManifestFrame(time=0, file="0000.jpg", width=320, height=80, area=(0, 0, 320, 80))
    manifest = Manifest(created_at="2026-01-01T00:00:00Z", region="full", fps=0, frames=(frame,))
    (folder / "manifest.json").write_text(manifest.model_dump_json())
    return folder / "manifest.json"


def age(folder, days):
    os.utime(folder, (time.time() - days * 24 * 3600,) * 2)


def files_holding(home, words):
    return [path for path in home.rglob("*") if path.is_file() and words.encode() in path.read_bytes()]


def test_capture_that_was_left_in_the_cache_outlives_clearing_it(home):
    manifest = write_capture(home / "cache" / "captures" / "cap-20260101-000000-abcd", "kept")

    assert cli("cache", "clear").returncode == 0

    [frame] = seehear.screen_frames_read(home / "captures" / manifest.parent.name).data["frames"]
    assert Path(frame["path"]) == home / "captures" / manifest.parent.name / "0000.jpg"


def test_old_capture_goes_with_the_text_that_was_read_from_it(home):
    manifest = write_capture(home / "captures" / "cap-20260101-000000-abcd", "marmalade")
    assert seehear.screen_frames_read(manifest, ocr=True).data["frames"][0]["text"] == "marmalade"
    assert files_holding(home, "marmalade")
    age(manifest.parent, days=8)

    prune_screen_data()

    assert (manifest.exists(), files_holding(home, "marmalade")) == (False, [])


@pytest.mark.parametrize(("days", "is_kept"), [(6, True), (8, False)])
def test_undelivered_event_keeps_its_watch_only_for_the_days_that_are_set(home, days, is_kept):
    for kind in ("watches", "notices"):
        shutil.copytree(HOMES / "0.1.0" / kind, home / kind, copy_function=shutil.copyfile)
    [watch] = home.glob("watches/*")
    age(watch, days)

    prune_screen_data()

    assert (watch.exists(), bool(files_holding(home, watch.name))) == (is_kept, is_kept)
