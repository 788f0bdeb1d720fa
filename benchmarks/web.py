"""The page's media list and a video's Range request with 5,000 items in the library, and a three-hour transcript.

Each item is a subtitle file of one cue, and one is a video. The peer is the same server with 50 items.

The transcript is of two minutes of a town hall, over and over. Drawing is timed in Chromium, from the end of the
server's answer to the end of the first frame that shows it: by the clock, and as the processor time of the page's
thread, which a busy machine changes less. The whole wait, from the click, is given beside it.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
import urllib.request
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, Route

from benchmarks.harness import CORPUS, SEEHEAR, Row, cold_home, timed
from seehear.media.audio import read_audio, to_mono
from seehear.timecode import Span
from tests.support.page import button, chromium

LARGE, SMALL = 5000, 50
VIDEO = CORPUS / "video" / "embedded_subs" / "mov_text.mp4"
REQUESTS = {
    "First page of the media list": "/api/library",
    "Last page, sorted by name": "/api/library?order=name&page=9999",
    "Filtered by name": "/api/library?name=talk+4",
    "Opening an item": "/api/library/{key}",
    "A Range request for a video": "/media/library/{key}",
}
TALK = CORPUS / "conversations" / "trump_town_hall_1.mp3"
DRAWING_SECONDS = 0.3
# It saves the open editor or else opens the medium. It gives the seconds until a frame starts with `text`:
# since the medium arrived, and since the click.
TIME_DRAWING = """(text) => new Promise((resolve) => {
  const began = performance.now();
  const finish = () => {
    const isMedium = ({ name }) => /api.library.[^/]+$/.test(name);
    const { responseEnd } = performance.getEntriesByType("resource").findLast(isMedium);
    resolve([responseEnd, began].map((since) => (performance.now() - since) / 1000));
  };
  new MutationObserver((_, observer) => {
    if (!document.querySelector(".line .words")?.textContent.includes(text)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(finish));
  }).observe(document.body, { childList: true, subtree: true });
  performance.clearResourceTimings();
  document.querySelector(".editor .primary, .medium .title-link").click();
})"""


def run(repeats: int) -> Iterator[Row]:
    large, small = (time_requests(count, repeats) for count in (LARGE, SMALL))
    for label in REQUESTS:
        figures = f"{large[label] * 1000:.0f} ms", f"{SMALL} items {small[label] * 1000:.0f} ms"
        yield Row(f"{label}, {LARGE:,} items", *figures, f"{large[label] / small[label]:.1f}× the time")
    for label, times in time_transcript(repeats).items():
        drawing, whole, processor = (statistics.median(column) for column in zip(*times, strict=True))
        figures = f"{drawing:.2f} s, {processor:.2f} CPU s", "", f"{whole:.2f} s with the server's work"
        yield Row(label, *figures, f"under {DRAWING_SECONDS} s", drawing < DRAWING_SECONDS)


def time_requests(count: int, repeats: int) -> dict[str, float]:
    """Return the median seconds of each request, on a library of `count` items."""
    with tempfile.TemporaryDirectory() as folder, cold_home(auto_setup=False, model_cache_dir=folder) as variables:
        write_items(Path(folder), count)
        timed([*SEEHEAR, "index", folder], variables)
        with serving(variables) as address:
            origin, _, token = address.partition("/?token=")
            listing = json.loads(fetch(f"{origin}/api/library?name=video", token)[1])
            if listing["total"] != count:
                raise RuntimeError(f"{listing['total']} of {count} items were indexed")
            urls = {label: origin + path.format(key=listing["media"][0]["key"]) for label, path in REQUESTS.items()}
            return {
                label: statistics.median(fetch(url, token)[0] for _ in range(3 * repeats))
                for label, url in urls.items()
            }


def time_transcript(repeats: int) -> dict[str, list[list[float]]]:
    """Return the seconds of drawing, of waiting and of the processor, for each opening and each correction."""
    with tempfile.TemporaryDirectory() as folder, cold_home() as variables:
        timed([*SEEHEAR, "index", write_three_hours(Path(folder) / "talk.wav")], variables)
        with serving(variables) as address, chromium() as browser:
            page = browser.new_page(locale="en-GB", viewport={"width": 1280, "height": 800})
            openings, corrections = [], []
            for number in range(3 * repeats):
                page.goto(f"{address}#/library")
                page.locator(".medium").wait_for()
                openings.append(time_drawing(page, ""))
                button(page.locator(".line").first, "Correct this line").click()
                page.locator(".editor textarea").fill(f"Take{number} {page.locator('.editor textarea').input_value()}")
                corrections.append(time_drawing(page, f"Take{number}"))
            words = len(" ".join(page.locator(".words").all_text_contents()).split())
    return {f"Drawing three hours, {words:,} words": openings, "Drawing them after a correction": corrections}


def time_drawing(page: Page, text: str) -> list[float]:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    used = []

    def note_processor() -> None:
        metrics = session.send("Performance.getMetrics")["metrics"]
        used.append(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

    def answer(route: Route) -> None:
        response = route.fetch(timeout=0)
        note_processor()
        route.fulfill(response=response)

    page.route(re.compile("/api/library/[^/]+$"), answer, times=1)
    seconds = page.evaluate(TIME_DRAWING, text)
    note_processor()
    session.detach()
    return [*seconds, used[1] - used[0]]


@contextmanager
def serving(variables: dict[str, str]) -> Iterator[str]:
    """Run the page's server, and yield its address."""
    command = [*SEEHEAR, "ui", "--no-open", "--json"]
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def write_three_hours(path: Path) -> Path:
    """Write rounds of exactly two chunks. Chunks with the same sound are transcribed only once."""
    samples = np.concatenate([to_mono(block) for block in read_audio(TALK, Span(0, 120), rate=16000)])
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        for _ in range(90):
            file.writeframes((samples[: 120 * 16000].clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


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
