import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.page import chromium, running_site, watched_page


@pytest.fixture
def site(home):
    with running_site() as site:
        yield site


# Playwright runs an event loop while it is open, which other modules' asynchronous tests could not share.
@pytest.fixture(scope="module")
def browser():
    with chromium("--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream") as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    with watched_page(browser, site, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield page


@pytest.fixture
def words_only(configure, tmp_path):
    """Search by words alone, which needs no model."""
    configure(auto_setup=False, model_cache_dir=tmp_path / "no-models")


class _GatedFiles(SimpleHTTPRequestHandler):
    def send_head(self):
        self.server.gate.wait()
        return super().send_head()

    def log_message(self, *_):
        pass


@pytest.fixture
def file_host(configure, tmp_path):
    """A server of `tmp_path` at `.url`. It answers nothing while its `.gate` is cleared, which holds up an addition."""
    configure(allow_private_urls=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_GatedFiles, directory=tmp_path)) as host:
        host.url = f"http://127.0.0.1:{host.server_port}"
        host.gate = threading.Event()
        host.gate.set()
        # A client that was cancelled has hung up.
        host.handle_error = lambda *_: None
        threading.Thread(target=host.serve_forever, args=(0.05,), daemon=True).start()
        yield host
        host.gate.set()
        host.shutdown()
