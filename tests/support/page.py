"""The web page on a real server, and Chromium to drive it."""

import os
import shutil
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import uvicorn
from playwright.sync_api import expect, sync_playwright

from seehear.loopback.guard import new_token
from seehear.loopback.server import listen, origin_of
from seehear.web.app import build_app
from seehear.workers import Supervisor
from tests.support.faces import wait_for
from tests.support.shared import need_programs

PATIENCE_MS = 40_000
HOSTILE = '<script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">'

_OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=PATIENCE_MS)


@dataclass(frozen=True)
class Site:
    origin: str
    token: str
    client: httpx.Client
    """Sends the token."""

    def address(self, route=""):
        return f"{self.origin}/?token={self.token}#/{route}"

    def finished(self, job):
        return wait_for(lambda: (now := self.client.get(f"/api/jobs/{job['id']}").json())["state"] != "running" and now)


@contextmanager
def running_site():
    """The application in a thread, so that it follows the test's environment."""
    with listen(0) as listener, Supervisor() as supervisor:
        token, origin = new_token(), origin_of(listener)
        config = uvicorn.Config(build_app(supervisor, token), log_config=None, ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=origin, headers={"Authorization": f"Bearer {token}"}, timeout=90) as client:
                yield Site(origin, token, client)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium(*flags, headless=True):
    need_programs("chromium")
    with sync_playwright() as playwright:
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
    assert not faults


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def agree(page, action):
    """Press a button of the open dialog."""
    button(page.get_by_role("dialog"), action).click()


def video_fact(page, name):
    return page.locator("video").evaluate("(video, name) => video[name]", name)
