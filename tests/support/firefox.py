"""Firefox, driven over Marionette, its own automation protocol: JSON messages that each start with their length."""

import itertools
import json
import socket
import subprocess
from contextlib import contextmanager

from tests.support.interfaces import wait_for
from tests.support.page import PATIENCE_MS
from tests.support.shared import need_programs

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"


def _list_preferences(proxy_port, downloads):
    return {
        "marionette.port": 0,
        "app.normandy.enabled": False,
        "app.update.disabledForTesting": True,
        "browser.newtabpage.enabled": False,
        "browser.region.update.enabled": False,
        "browser.safebrowsing.downloads.enabled": False,
        "browser.safebrowsing.malware.enabled": False,
        "browser.safebrowsing.phishing.enabled": False,
        "browser.search.update": False,
        "browser.startup.page": 0,
        "datareporting.healthreport.uploadEnabled": False,
        "datareporting.policy.dataSubmissionEnabled": False,
        "datareporting.usage.uploadEnabled": False,
        "dom.push.connection.enabled": False,
        "extensions.update.enabled": False,
        "media.gmp-manager.updateEnabled": False,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "network.dns.disablePrefetch": True,
        "network.trr.mode": 5,
        "toolkit.telemetry.enabled": False,
        # Whatever else Firefox wants of the internet goes to a port of ours that takes no connection.
        "network.proxy.type": 1,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.proxy.http": "127.0.0.1",
        "network.proxy.http_port": proxy_port,
        "network.proxy.ssl": "127.0.0.1",
        "network.proxy.ssl_port": proxy_port,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "intl.accept_languages": "en-GB",
        "media.autoplay.default": 0,
        "media.navigator.permission.disabled": True,
        "media.navigator.streams.fake": True,
    }


class Firefox:
    """One tab. Looking for an element waits until it is there."""

    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._ids = itertools.count(1)
        self._receive()
        self.send("WebDriver:NewSession", timeouts={"implicit": PATIENCE_MS})
        self.send("WebDriver:MaximizeWindow")

    def send(self, command, **parameters):
        message = json.dumps([0, next(self._ids), command, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, f"{command} {parameters}: {error['error']}: {error['message']}"
        return result.get("value") if isinstance(result, dict) else result

    def open(self, url):
        self.send("WebDriver:Navigate", url=url)

    def evaluate(self, expression):
        return self.send("WebDriver:ExecuteScript", script=f"return {expression}", args=[])

    def find(self, selector):
        """The id of the first element that a CSS selector names, or an XPath, which starts with a slash."""
        using = "xpath" if selector.startswith("/") else "css selector"
        return self.send("WebDriver:FindElement", using=using, value=selector)[_ELEMENT]

    def click(self, selector):
        self.send("WebDriver:ElementClick", id=self.find(selector))

    def press(self, label):
        self.click(f'//*[self::button or self::a][normalize-space() = "{label}"]')

    def type(self, selector, text):
        self.send("WebDriver:ElementSendKeys", id=self.find(selector), text=text)

    def close(self):
        self._stream.close()

    def _receive(self):
        length = b"".join(itertools.takewhile(lambda byte: byte not in b":", iter(lambda: self._stream.read(1), None)))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox(folder):
    """Firefox on the test's display, with its profile in `folder`. It downloads into `folder / "downloads"`."""
    need_programs("firefox-esr")
    profile = folder / "profile"
    for made in (profile, folder / "downloads"):
        made.mkdir()
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        preferences = _list_preferences(closed_port.getsockname()[1], folder / "downloads")
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
        (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
        command = ["firefox-esr", "--marionette", "--no-remote", "--profile", profile]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                announced = profile / "MarionetteActivePort"
                port = wait_for(lambda: announced.exists() and announced.read_text().strip(), 180)
                with socket.create_connection(("127.0.0.1", int(port)), timeout=180) as connection:
                    tab = Firefox(connection)
                    try:
                        yield tab
                    finally:
                        tab.close()
            finally:
                process.terminate()
