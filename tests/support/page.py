"""The web page on a real server, and Chromium to drive it."""

import os
import shutil
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass

import httpx2
import pytest
import uvicorn

from seehear.loopback.guard import new_token
from seehear.loopback.server import listen, origin_of
from seehear.web.app import build_app
from seehear.workers.supervisor import Supervisor
from tests.support.shared import PROJECT, need_package, need_programs

PATIENCE_MS = 120_000
HOSTILE = '<script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">'

_OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def expect(subject):
    """Playwright's, imported late so that tests are collected without it."""
    expectation = need_package("playwright.sync_api").expect
    expectation.set_options(timeout=PATIENCE_MS)
    return expectation(subject)


@dataclass(frozen=True)
class Site:
    origin: str
    token: str
    client: httpx2.Client
    """Sends the token."""

    def address(self, route=""):
        return f"{self.origin}/?token={self.token}#/{route}"


@contextmanager
def running_site():
    """The application in a thread, so that it follows the test's environment."""
    with listen(0) as listener, closing(Supervisor()) as supervisor:
        token, origin = new_token(), origin_of(listener)
        config = uvicorn.Config(build_app(supervisor, token), log_config=None, ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx2.Client(base_url=origin, headers={"Authorization": f"Bearer {token}"}, timeout=90) as client:
                yield Site(origin, token, client)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium(*flags, headless=True):
    need_programs("chromium")
    with need_package("playwright.sync_api").sync_playwright() as playwright:
        options = {"args": [*_OFFLINE_FLAGS, *flags], "headless": headless, "env": dict(os.environ)}
        with playwright.chromium.launch(executable_path=shutil.which("chromium"), **options) as browser:
            yield browser


@contextmanager
def watched_page(browser, site, **options):
    """A tab that fails the test on a script error, a breach of the CSP, or a request to any other server."""
    faults = []
    own = (f"{site.origin}/", "data:", "blob:")
    with browser.new_context(**{"locale": "en-GB", "viewport": {"width": 1280, "height": 800}} | options) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page = context.new_page()
        yield page
        assert page.is_closed() or page.evaluate("window.hacked") is None
    assert not faults, faults


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def agree(page, action):
    """Press a button of the open dialog."""
    button(page.get_by_role("dialog"), action).click()


def video_fact(page, name):
    return page.locator("video").evaluate("(video, name) => video[name]", name)


def open_page(page, site, route=""):
    page.goto(site.address(route))
    expect(page.get_by_role("heading", level=1)).to_be_visible()


def activity(page, name):
    """The row of the activity list that names something, with the list unfolded."""
    toggle = page.locator(".dock-toggle")
    expect(toggle).to_be_visible()
    if toggle.get_attribute("aria-expanded") == "false":
        toggle.click()
    return page.locator(".activity", has_text=name)


def add(page, location):
    """Add a path or a URL to the library."""
    button(page, "Add a file or URL").click()
    page.get_by_label("Path of a file or folder, or a URL").fill(str(location))
    page.keyboard.press("Enter")


def drop(page, *paths):
    """Drag files or folders from outside the browser onto the page."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 500, "data": data})


def save_download(page, folder, start):
    """Call `start`, and return the file that the page then downloads."""
    with page.expect_download() as download:
        start()
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def warns_before_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def find_serious_violations(page):
    """What axe finds serious or critical on the page as it stands, in the light theme and in the dark."""
    script = PROJECT / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        pytest.skip("axe-core is not installed: run npm install")
    if not page.evaluate("'axe' in window"):
        page.evaluate(script.read_text(encoding="utf-8"))
    found = []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        # Preloading would fetch the style sheets in a way that the page's policy forbids.
        report = page.evaluate(
            "axe.run({ preload: false }).then(({ violations, passes }) => ({ violations, passed: passes.length }))"
        )
        assert report["passed"]
        found += [
            (theme, violation["id"], node["html"][:200], node["failureSummary"])
            for violation in report["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    return found
