import seehear
from seehear.live.sessions import list_sessions
from seehear.search import library
from tests.support.live import meeting_room, voice
from tests.support.page import agree, button, expect, find_serious_violations, open_page, scrolls_sideways
from tests.support.sound_server import SPEAKER


def test_listening_is_started_captioned_stopped_from_another_view_played_and_deleted(browser, configure, request):
    configure(language="en")
    with meeting_room() as room:
        # The page's server must be born into the sound server's environment, and the browser must not.
        page, site = map(request.getfixturevalue, ("page", "site"))
        open_page(page, site, "live")
        button(page, "Start listening").click()
        captions = page.get_by_role("list", name="Captions")
        expect(captions).to_contain_text("Nothing has been said yet.")
        room.play(SPEAKER, voice("I will send the numbers on Friday."))
        expect(captions).to_contain_text("Friday", timeout=180_000)
        expect(captions.locator(".speaker").first).to_have_text("S1")
        assert not find_serious_violations(page)
        page.set_viewport_size({"width": 360, "height": 700})
        assert not scrolls_sideways(page)

        page.get_by_role("link", name="Conversations").click()
        banner = page.get_by_role("region", name="seehear is listening")
        button(banner, "Stop").click()
        expect(banner).to_have_count(0)
        assert seehear.live_listen("stop").data["state"] == "finished"

    page.get_by_role("link", name="Live", exact=True).click()
    button(page, "Open").click()
    expect(page.locator(".transcript")).to_contain_text("Friday")
    page.wait_for_function("() => document.querySelector('video, audio')?.duration > 2")

    page.get_by_role("link", name="Live", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Live")
    button(page, "Delete").click()
    agree(page, "Delete")
    expect(page.get_by_text("Nothing heard yet")).to_be_visible()
    assert (list_sessions(), library.known_media()) == ([], [])
