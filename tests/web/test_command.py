import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import url2pathname

import httpx2
import psutil

from tests.support.interfaces import SEEHEAR, cli, wait_for
from tests.support.page import expect


@contextmanager
def seehear_ui(*words, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SEEHEAR, "ui", *words], encoding="utf-8", **pipes, **options) as server:
        try:
            yield server
        finally:
            server.kill()


def test_ui_prints_its_address_listens_on_loopback_and_stops_quietly():
    with seehear_ui("--no-open", "--json") as server:
        url = httpx2.URL(json.loads(server.stdout.readline())["url"])

        assert "<title>seehear</title>" in httpx2.get(url, timeout=60).text
        listening = [end.laddr for end in psutil.Process(server.pid).net_connections() if end.status == "LISTEN"]
        assert listening == [("127.0.0.1", url.port)]
        server.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        assert server.communicate(timeout=60) == ("", "")


def test_browser_is_opened_through_a_private_file_and_never_given_the_token(browser, tmp_path):
    launcher = tmp_path / "browser.py"
    opened = tmp_path / "opened"
    launcher.write_text(f"import pathlib, sys; pathlib.Path({str(opened)!r}).write_text(sys.argv[1])")

    with seehear_ui(env=os.environ | {"BROWSER": f'"{sys.executable}" "{launcher}" %s'}) as server:
        printed = httpx2.URL(server.stdout.readline().split()[-1])
        argument = wait_for(lambda: opened.exists() and opened.read_text())
        redirect = Path(url2pathname(argument.removeprefix("file://")))

        assert printed.params["token"] not in argument
        assert sys.platform == "win32" or redirect.stat().st_mode & 0o777 == 0o600
        with browser.new_page() as page:
            page.goto(argument, wait_until="commit")
            expect(page.get_by_text("Nothing here yet")).to_be_visible()
        if sys.platform != "win32":
            server.send_signal(signal.SIGINT)
            server.wait(60)
            assert not redirect.exists()


def test_port_in_use_is_one_clear_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("ui", "--no-open", "--port", taken.getsockname()[1])

    assert done.returncode == 1
    assert done.stderr.startswith("seehear: Cannot listen on port")
    assert len(done.stderr.splitlines()) == 1
