import httpx2
import pytest
from starlette.responses import PlainTextResponse

from seehear.loopback.guard import Guard
from seehear.settings import load_settings

PATHS = ["/", "/static/scripts/main.js", "/api/settings", "/api/library", "/media/library/abc", "/nowhere"]


@pytest.fixture
def stranger(site):
    with httpx2.Client(base_url=site.origin) as client:
        yield client


def test_requests_without_the_token_are_refused(site, stranger):
    for path in PATHS:
        assert stranger.get(path).status_code == 401
        assert stranger.get(path, params={"token": "wrong 令牌"}).status_code == 401
        assert stranger.get(path, headers={"Authorization": f"Bearer {site.token[:-1]}"}).status_code == 401
    assert stranger.patch("/api/settings", json={"changes": {"allow_uploads": True}}).status_code == 401
    assert load_settings().allow_uploads is False
    assert not stranger.cookies


def test_foreign_host_is_refused_even_with_the_token(site):
    port = httpx2.URL(site.origin).port
    for host in (f"example.test:{port}", f"127.0.0.1.example.test:{port}", f"127.0.0.1:{port + 1}", "127.0.0.1"):
        assert site.client.get("/api/settings", headers={"Host": host}).status_code == 403
    assert site.client.get("/api/settings", headers={"Host": f"localhost:{port}"}).status_code == 200


def test_foreign_origin_is_refused_even_with_the_token(site):
    change = {"changes": {"allow_uploads": True}}
    for origin in ("http://example.test", "null", "http://127.0.0.1:1", f"{site.origin}.example.test"):
        assert site.client.patch("/api/settings", json=change, headers={"Origin": origin}).status_code == 403
    assert load_settings().allow_uploads is False
    assert site.client.patch("/api/settings", json=change, headers={"Origin": site.origin}).status_code == 200


def test_cookie_loads_the_page_but_opens_no_api(site, stranger):
    opened = stranger.get("/", params={"token": site.token})

    assert "HttpOnly" in opened.headers["set-cookie"]
    assert site.token not in opened.headers["set-cookie"]
    assert stranger.get("/static/scripts/main.js").headers["content-type"].startswith("text/javascript")
    assert stranger.get("/api/settings").status_code == 401
    assert stranger.post("/").status_code == 401


def test_every_answer_forbids_inline_and_foreign_content(site, stranger):
    for answer in (site.client.get("/"), site.client.get("/nowhere"), stranger.get("/")):
        policy = answer.headers["content-security-policy"]
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        assert "unsafe" not in policy
        assert answer.headers["x-content-type-options"] == "nosniff"


@pytest.mark.anyio
@pytest.mark.parametrize(("peer", "status"), [("127.0.0.1", 200), ("192.0.2.7", 403)])
async def test_only_this_machine_is_answered(peer, status):
    # No socket is opened: the transport only tells the application who is asking.
    transport = httpx2.ASGITransport(Guard(PlainTextResponse("private"), "secret"), client=(peer, 5000))
    async with httpx2.AsyncClient(transport=transport) as client:
        assert (await client.get("http://127.0.0.1:8000/?token=secret")).status_code == status
