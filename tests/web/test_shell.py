import pytest

from tests.support.page import expect, open_page, running_site, watched_page

SECTIONS = {
    "library": ("Library", "Nothing here yet", "媒体库"),
    "live": ("Live", "Nothing heard yet", "实时"),
    "conversations": ("Conversations", "No conversations yet", "对话"),
    "recordings": ("Recordings", "No recordings yet", "录屏"),
    "settings": ("Settings", "Download models automatically", "设置"),
}


def brightness(page):
    return int(page.evaluate("getComputedStyle(document.body).backgroundColor").removeprefix("rgb(").split(",")[0])


def test_keyboard_alone_reaches_every_empty_page(page, site):
    open_page(page, site, "recordings")
    for title, content, _ in SECTIONS.values():
        link = page.get_by_role("navigation", name="Sections").get_by_role("link", name=title)
        expect(link).to_be_visible()
        for _ in range(30):
            page.keyboard.press("Shift+Tab")
            if link.evaluate("link => link === document.activeElement"):
                break
        page.keyboard.press("Enter")

        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.get_by_text(content)).to_be_visible()
        expect(page.get_by_role("main")).to_be_focused()


def test_token_leaves_the_address_bar_and_a_reload_still_works(page, site):
    page.goto(site.address("recordings"))
    expect(page).to_have_url(f"{site.origin}/#/recordings")

    page.reload()

    expect(page.get_by_text("No recordings yet")).to_be_visible()


def test_language_and_theme_follow_the_system_until_chosen(browser, site):
    with watched_page(browser, site, locale="zh-CN", color_scheme="dark") as page:
        page.goto(site.address("settings"))
        expect(page.get_by_label("屏幕捕获", exact=True)).to_be_visible()
        expect(page.locator("nav").first.get_by_role("link")).to_have_text([names[2] for names in SECTIONS.values()])
        assert brightness(page) < 40

        page.get_by_role("radio", name="浅色").check()
        page.get_by_role("radio", name="English").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Settings")
        page.reload()

        expect(page).to_have_title("Settings · seehear")
        assert brightness(page) > 220
        with (
            running_site() as next_launch,
            page.context.browser.new_context(storage_state=page.context.storage_state(), locale="zh-CN") as context,
        ):
            later = context.new_page()
            open_page(later, next_launch, "settings")
            expect(later).to_have_title("Settings · seehear")


def test_browser_refuses_to_parse_a_string_as_markup(browser, site):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(site.address())

        with pytest.raises(Exception, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>bold</b>'")


def test_page_says_when_the_server_has_gone(page, site):
    page.goto(site.address())
    expect(page.get_by_text("Nothing here yet")).to_be_visible()

    page.context.set_offline(True)
    page.get_by_role("link", name="Recordings").click()

    expect(page.get_by_role("alert")).to_contain_text("seehear is not running")


def test_a_view_is_gone_as_soon_as_a_link_is_followed(page, site):
    open_page(page, site, "conversations")

    # Whatever is typed into the view that is being left would be lost.
    assert not page.get_by_role("link", name="Recordings").evaluate(
        "link => { link.click(); return document.querySelector('main input'); }"
    )
