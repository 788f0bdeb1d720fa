"""Drawing a three-hour transcript on the page.

The transcript is of two minutes of a town hall, over and over. Drawing is timed in Chromium, from the end of the
server's answer to the end of the first frame that shows it: by the clock, and as the processor time of the page's
thread, which a busy machine changes less. The whole wait, from the click, is given beside it.
"""

import re
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, Route

from benchmarks.features_inputs import write_talk
from benchmarks.harness import SEEHEAR, Row, cold_home, timed
from benchmarks.interfaces import page_server
from tests.support.page import button, chromium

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
    for label, times in time_transcript(repeats).items():
        drawing, whole, processor = (statistics.median(column) for column in zip(*times, strict=True))
        figures = f"{drawing:.2f} s, {processor:.2f} CPU s", "", f"{whole:.2f} s with the server's work"
        yield Row(label, *figures, f"under {DRAWING_SECONDS} s", drawing < DRAWING_SECONDS)


def time_transcript(repeats: int) -> dict[str, list[list[float]]]:
    """Return the seconds of drawing, of waiting and of the processor, for each opening and each correction."""
    with tempfile.TemporaryDirectory() as folder, cold_home() as variables:
        timed([*SEEHEAR, "index", write_talk(Path(folder) / "talk.wav", 180)], variables)
        with page_server(variables) as (_, address), chromium() as browser:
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
