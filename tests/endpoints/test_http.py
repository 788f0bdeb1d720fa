"""Proxy settings as people have them. Every proxy and server here is on loopback."""

import hashlib
import socket
import socketserver
import threading

import pytest

from seehear import SeehearError
from seehear.endpoints.client import Endpoint, request
from seehear.models.catalogue import ModelFile
from seehear.models.download import download
from tests.support.internet import FILES, Reply, json_reply, loopback_internet

WEIGHTS = b"weights" * 100
FILE = ModelFile(name="w.bin", sha256=hashlib.sha256(WEIGHTS).hexdigest(), size=len(WEIGHTS))


@pytest.fixture
def internet(tmp_path):
    with loopback_internet(tmp_path) as server:
        server.files["/w.bin"] = WEIGHTS
        yield server


@pytest.fixture
def set_proxies(internet, monkeypatch):
    def set_variables(**values):
        for name, value in values.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)

    return set_variables


class SocksHandler(socketserver.StreamRequestHandler):
    """A SOCKS5 proxy that answers every request itself, with the weights."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.server.hosts.append(self.rfile.read(self.rfile.read(5)[4] + 2)[:-2].decode())
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(WEIGHTS), WEIGHTS))


def fetch(tmp_path, url=f"{FILES}/w.bin"):
    download(url, FILE, tmp_path / "w.bin", lambda _: None)
    return (tmp_path / "w.bin").read_bytes()


@pytest.mark.parametrize(
    "values",
    [
        {"all_proxy": "socks5://127.0.0.1:1"},
        {"all_proxy": "socks://127.0.0.1:1"},
        {"all_proxy": "socks4://127.0.0.1:1"},
        {"no_proxy": "localhost,127.0.0.1,[::1],fe80::/10,10.0.0.0/8,<local>,*.lan"},
    ],
)
def test_settings_that_a_request_does_not_need_cannot_stop_it(set_proxies, tmp_path, values):
    set_proxies(**values)
    assert fetch(tmp_path) == WEIGHTS


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_a_socks_proxy_carries_a_download(set_proxies, tmp_path, scheme):
    with socketserver.TCPServer(("127.0.0.1", 0), SocksHandler) as proxy:
        proxy.hosts = []
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        set_proxies(http_proxy="", all_proxy=f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
        assert (fetch(tmp_path, "http://files.example/w.bin"), proxy.hosts) == (WEIGHTS, ["files.example"])


def test_an_unusable_proxy_is_named_without_its_password(set_proxies, tmp_path):
    set_proxies(https_proxy="socks4://me:hunter2@127.0.0.1:1")
    with pytest.raises(SeehearError, match="https_proxy is not") as raised:
        fetch(tmp_path)
    assert (raised.value.code, "hunter2" in raised.value.message) == ("model_unreachable", False)


def test_a_redirect_that_cannot_be_followed_blames_the_host_that_it_leads_to(internet, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        storage = f"127.0.0.1:{deaf.getsockname()[1]}"
        internet.files["/w.bin"] = Reply(status=308, headers={"Location": f"http://{storage}/w.bin"})
        with pytest.raises(SeehearError, match=rf"cannot reach {storage} \(to which files.example redirects\)"):
            fetch(tmp_path)


@pytest.mark.parametrize(
    "url", ["me:hunter2@host/v1", "http://me:12/hunter2@host/v1", "ftp://me:hunter2@host", "http://my host/hunter2"]
)
def test_a_malformed_endpoint_is_refused_without_echoing_it(url):
    with pytest.raises(SeehearError, match="vision_base_url is not a URL") as raised:
        Endpoint(url, "vision_base_url", "KEY")
    assert "hunter2" not in raised.value.message


def test_a_password_that_the_server_repeats_is_hidden(internet):
    internet.files["/v1/models"] = json_reply({"error": "hunter2 is wrong"})
    endpoint = Endpoint("https://me:hunter2@files.example/v1", "vision_base_url", "KEY")
    with pytest.raises(SeehearError, match="is wrong") as raised:
        request(endpoint, "/models", list, timeout=30, method="GET")
    assert "hunter2" not in raised.value.message
