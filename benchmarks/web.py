"""The page's media list and a video's Range request, with 5,000 items in the library.

Each item is a subtitle file of one cue, and one is a video. The peer is the same server with 50 items.
"""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CORPUS, SEEHEAR, Row, cold_home, timed

LARGE, SMALL = 5000, 50
VIDEO = CORPUS / "video" / "embedded_subs" / "mov_text.mp4"
REQUESTS = {
    "First page of the media list": "/api/library",
    "Last page, sorted by name": "/api/library?order=name&page=9999",
    "Filtered by name": "/api/library?name=talk+4",
    "Opening an item": "/api/library/{key}",
    "A Range request for a video": "/media/library/{key}",
}


def run(repeats: int) -> Iterator[Row]:
    large, small = (time_requests(count, repeats) for count in (LARGE, SMALL))
    for label in REQUESTS:
        figures = f"{large[label] * 1000:.0f} ms", f"{SMALL} items {small[label] * 1000:.0f} ms"
        yield Row(f"{label}, {LARGE:,} items", *figures, f"{large[label] / small[label]:.1f}× the time")


def time_requests(count: int, repeats: int) -> dict[str, float]:
    """Return the median seconds of each request, on a library of `count` items."""
    with tempfile.TemporaryDirectory() as folder, cold_home(auto_setup=False, model_cache_dir=folder) as variables:
        write_items(Path(folder), count)
        timed([*SEEHEAR, "index", folder], variables)
        command = [*SEEHEAR, "ui", "--no-open", "--json"]
        with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE) as server:
            try:
                origin, _, token = json.loads(server.stdout.readline())["url"].partition("/?token=")
                listing = json.loads(fetch(f"{origin}/api/library?name=video", token)[1])
                if listing["total"] != count:
                    raise RuntimeError(f"{listing['total']} of {count} items were indexed")
                urls = {label: origin + path.format(key=listing["media"][0]["key"]) for label, path in REQUESTS.items()}
                return {
                    label: statistics.median(fetch(url, token)[0] for _ in range(3 * repeats))
                    for label, url in urls.items()
                }
            finally:
                server.terminate()


def write_items(folder: Path, count: int) -> None:
    shutil.copy(VIDEO, folder / "video.mp4")
    for number in range(count - 1):
        cue = f"1\n00:00:01,000 --> 00:00:03,000\nThis is talk {number}.\n"
        (folder / f"talk {number}.srt").write_text(cue, encoding="utf-8")


def fetch(url: str, token: str) -> tuple[float, bytes]:
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}", "Range": "bytes=0-999"})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    began = time.perf_counter()
    with direct.open(request) as answer:
        content = answer.read()
    return time.perf_counter() - began, content
