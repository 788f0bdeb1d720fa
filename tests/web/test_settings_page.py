import base64
import io
import re

import pytest
from PIL import Image

import seehear
from seehear.settings import Settings, load_settings, save_settings, settings_path
from seehear.settings.file import stored_settings
from tests.support.display import virtual_display
from tests.support.interfaces import wait_for
from tests.support.page import HOSTILE, activity, button, expect, open_page, scrolls_sideways


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def preview_size(page):
    button(page, "Take a preview shot").click()
    source = page.get_by_alt_text("Preview of the captured region").get_attribute("src")
    return Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2]))).size


def test_each_setting_is_on_a_tab_and_fits_a_phone(page, site):
    page.set_viewport_size({"width": 390, "height": 780})
    page.goto(site.address("settings"))
    tabs = page.get_by_role("navigation", name="Groups of settings").get_by_role("link")
    expect(tabs.first).to_be_visible()
    shown = []
    # The first tab is current already, so a click on it now would give no sign of when it is drawn again.
    for tab in reversed(tabs.all()):
        tab.click()
        expect(tab).to_have_attribute("aria-current", "page")
        assert not scrolls_sideways(page)
        shown += page.locator(".setting-name").all_text_contents()

    # The process is shown with the region, which replaces it.
    assert {*shown, "screen_process"} == Settings.model_fields.keys()


def test_changes_are_stored_checked_and_undone(page, site):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text("# my own note\nframes = 7\n", encoding="utf-8")
    page.goto(site.address("settings/screen"))
    rate = page.get_by_label("Frame rate")

    enter(rate, "12")
    page.get_by_role("switch", name="Show the pointer").press("Space")
    wait_for(lambda: stored_settings() == {"frames": 7, "screen_fps": 12, "screen_mouse": True})
    assert "# my own note" in settings_path().read_text(encoding="utf-8")

    enter(rate, "99")
    expect(page.get_by_role("alert")).to_contain_text("The most is 30.")
    assert load_settings().screen_fps == 12

    page.locator(".setting", has=rate).get_by_role("button", name="Reset to the default").click()
    expect(rate).to_have_value("5")
    expect(page.get_by_role("alert")).to_have_count(0)

    page.get_by_role("link", name="Vision", exact=True).click()
    enter(page.get_by_label("Vision endpoint", exact=True), "http://127.0.0.1:11434/v1")
    wait_for(lambda: load_settings().vision_base_url == "http://127.0.0.1:11434/v1")


def test_text_that_is_no_value_is_refused_where_the_user_looks(page, site):
    save_settings({"screen_keep_days": 3})
    open_page(page, site, "settings/screen")
    days = page.get_by_label("Days to keep captures")
    for text in ("abc", "1,5"):
        enter(days, text)
        expect(page.get_by_role("alert")).to_contain_text(f"“{text}” was not saved.")

    page.get_by_role("link", name="Speech").click()
    enter(page.get_by_label("Voice distance"), "2")
    expect(page.locator(".setting").get_by_role("alert")).to_contain_text("It must be less than 2.")
    button(page.locator(".setting", has_text="Voice distance"), "Reset to the default").click()
    expect(page.locator(".setting").get_by_role("alert")).to_have_count(0)
    language = page.locator("#setting-language")
    enter(language, "Englsh")
    expect(page.locator(".setting").get_by_role("alert")).to_contain_text("Englsh")
    expect(page.locator(".setting", has=language).get_by_role("button", name="Reset to the default")).to_be_enabled()

    page.get_by_role("link", name="Vision", exact=True).click()
    page.get_by_label("Vision endpoint", exact=True).fill("not a url")
    page.get_by_role("link", name="Library").click()
    expect(page.get_by_role("alert").filter(has_text="Vision endpoint")).to_be_visible()
    assert stored_settings() == {"screen_keep_days": 3}


@pytest.mark.parametrize(
    ("tab", "name", "text"),
    [
        ("speech", "asr_model", "smal"),
        ("vision", "vision_base_url", "localhost:11434"),
        ("speech", "language", "?"),
    ],
)
def test_value_that_calls_would_fail_on_is_refused_in_plain_words(page, site, tab, name, text):
    open_page(page, site, f"settings/{tab}")

    enter(page.locator(f"#setting-{name}"), text)

    expect(page.get_by_role("alert")).to_contain_text("not saved")
    assert not re.search(r"seehear |--\w|[\^$]|pattern", page.get_by_role("alert").inner_text())
    assert not stored_settings()


def test_settings_open_on_a_few_and_a_search_finds_the_others(page, site):
    open_page(page, site, "settings")
    names = page.locator(".setting-name")
    expect(names).to_have_count(7)

    page.get_by_label("Search the settings").fill("Endpoint TIMEOUT")

    expect(names).to_have_text(["asr_timeout_seconds", "vision_timeout_seconds"])
    expect(page.locator(".setting-control")).to_have_text(["seconds", "seconds"])
    page.get_by_label("Vision endpoint time-out").fill("77")
    page.reload()
    expect(page.get_by_label("Vision endpoint time-out")).to_have_value("77")
    page.get_by_label("Search the settings").fill("banana")
    expect(page.get_by_text("No match")).to_be_visible()


def test_change_is_saved_once_the_server_answers_again(page, site):
    open_page(page, site, "settings")
    page.route("**/api/settings", lambda route: route.abort())

    enter(page.get_by_label("Vocabulary"), "Kestrel")

    expect(page.get_by_role("alert")).to_contain_text("Not saved yet. Trying again.")
    page.unroute("**/api/settings")
    expect(page.get_by_text("Vocabulary is saved.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert load_settings().vocabulary == "Kestrel"


def test_path_is_checked_when_it_is_typed_and_when_its_file_goes(page, site, monkeypatch, tmp_path):
    monkeypatch.delenv("SEEHEAR_MODEL_CACHE_DIR", raising=False)
    model = tmp_path / "voices.onnx"
    model.touch()
    open_page(page, site, "settings?q=model")
    for name, typed, cause in [
        ("voices_model_path", tmp_path / "nope.onnx", "There is nothing at"),
        ("voices_model_path", tmp_path, "is a folder"),
        ("embedding_model_path", "banana", "Give the whole path"),
        ("model_cache_dir", model / "below", "is a file"),
    ]:
        enter(page.locator(f"#setting-{name}"), str(typed))
        expect(page.locator(".setting", has=page.locator(f"#setting-{name}"))).to_contain_text(cause)
    refusal = site.client.patch("/api/settings", json={"changes": {"mirror": "fast"}}).json()["error"]
    assert (refusal["code"], refusal["values"]) == ("bad_settings", {"cause": "mirror"})
    assert not stored_settings()

    enter(page.get_by_label("Your voice model"), f'"{model}"')
    expect(page.get_by_label("Your voice model")).to_have_value(str(model))
    model.unlink()
    expect(page.locator(".setting", has_text="voices_model_path")).to_contain_text(f"There is nothing at {model}")


def test_window_manager_with_no_windows_offers_none(page, site):
    with virtual_display((400, 300)):
        open_page(page, site, "settings/screen")
        page.get_by_role("radio", name="Window", exact=True).check()
        expect(page.get_by_text("No window is open.")).to_be_visible()


def test_capture_choice_follows_the_file_and_works_beside_bad_lines(page, site):
    open_page(page, site, "settings")
    capture = page.get_by_label("Screen capture", exact=True)
    save_settings({"screen_enabled": True})
    expect(capture).to_have_value("true")

    settings_path().write_text("screen_enabled = true\ncolumns = 0\nframez = 2\n", encoding="utf-8")
    expect(page.get_by_role("alert")).to_contain_text(["columns", "framez"])
    capture.select_option("Off")
    expect(page.get_by_text("Screen capture is saved.")).to_be_visible()
    expect(capture).to_have_value("false")
    for name in ("columns", "framez"):
        button(page.get_by_role("alert").filter(has_text=f"setting {name}"), "Remove it from the file").click()

    expect(page.get_by_role("alert")).to_have_count(0)
    assert stored_settings() == {"screen_enabled": False}


@pytest.mark.parametrize(("answer", "stored"), [("Allow", True), ("Don't allow", None)])
def test_page_asks_once_whether_agents_may_see_the_screen(page, site, answer, stored):
    open_page(page, site)

    button(page.get_by_role("region", name="Let agents see your screen?"), answer).click()

    expect(page.get_by_text("You can change this in Settings.")).to_be_visible()
    assert load_settings().screen_enabled is stored
    assert site.client.get("/api/screen-consent").json() == {"should_ask": False}


def test_region_is_chosen_previewed_and_denied(page, site):
    with virtual_display((1000, 700)) as display:
        display.xterm("first", geometry="30x5+0+0")
        page.goto(site.address("settings/screen"))
        assert preview_size(page) == (1000, 700)
        expect(page.get_by_role("region", name="Preview")).to_contain_text("Agents are refused the screen.")

        page.get_by_role("radio", name="Window", exact=True).check()
        expect(page.locator(".choices label")).to_have_count(1)
        expect(page.get_by_text("Still captured: Full screen")).to_be_visible()
        for geometry in ("20x5+600+0", "40x10+300+300"):
            display.xterm(HOSTILE, geometry=geometry)
        button(page, "Refresh the list").click()
        expect(page.locator(".choices label")).to_have_count(3)
        for window in page.locator(".choices label", has_text=HOSTILE).all():
            window.click()
            width, height = preview_size(page)
            expect(window).to_contain_text(f"xterm · {width}×{height}")
            expect(page.locator(".preview strong")).to_contain_text("<script>")
        expect(page.get_by_text("Still captured")).to_have_count(0)

        page.get_by_role("radio", name="Rectangle").check()
        page.locator(".rectangle").get_by_label("Left").fill("5000")
        button(page, "Use this rectangle").click()
        expect(page.get_by_role("alert")).to_contain_text("not saved")
        for name, value in {"Left": "10", "Top": "20", "Width": "320", "Height": "200"}.items():
            page.locator(".rectangle").get_by_label(name).fill(value)
        button(page, "Use this rectangle").click()
        assert preview_size(page) == (320, 200)
        with Image.open(seehear.screen_capture().data["frames"][0]["path"]) as next_call:
            assert next_call.size == (320, 200)

        page.get_by_label("Screen capture", exact=True).select_option("Off")
        expect(page.get_by_alt_text("Preview of the captured region")).to_have_count(0)
        button(page, "Take a preview shot").click()
        expect(page.get_by_role("alert")).to_contain_text("Screen capture is turned off")


def test_preview_tells_what_covers_the_chosen_window_and_shows_no_other_once_it_closes(page, site):
    save_settings({"screen_region": "window:notes", "screen_process": "xterm"})
    page.set_viewport_size({"width": 390, "height": 780})
    with virtual_display((1000, 700)) as display:
        display.xterm("a shell with a title that is far too long for the width of a phone", geometry="30x5+500+400")
        chosen = display.xterm("chosen", geometry="30x5+0+0")
        open_page(page, site, "settings/screen")
        page.get_by_role("radio", name="chosen").check()
        expect(page.get_by_text("In force:")).to_have_text(re.compile(r"window:chosen \[id [\d.]+\]$"))
        assert not scrolls_sideways(page)
        preview = page.get_by_role("region", name="Preview")

        for width, message in ((100, "Partly covered by"), (500, "wholly covered by")):
            display.paint(0, 0, width, 300)
            button(page, "Take a preview shot").click()
            expect(preview).to_contain_text(message)

        display.xdotool("windowkill", chosen)
        wait_for(lambda: not display.xdotool("search", "--name", "chosen"))
        button(page, "Take a preview shot").click()
        expect(preview.get_by_role("alert")).to_contain_text("“chosen”, is closed")
        expect(preview.get_by_alt_text("Preview of the captured region")).to_have_count(0)

        display.xterm("chosen", geometry="30x5+0+300")
        button(page, "Refresh the list").click()
        expect(page.locator(".setting").get_by_text("“chosen”, is closed")).to_be_visible()
        page.get_by_role("radio", name="chosen").check()
        expect(page.locator(".setting").get_by_text("“chosen”, is closed")).to_have_count(0)


def test_models_show_their_state_and_a_failed_install_says_why(page, site, configure, monkeypatch, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "yamnet.tflite").write_bytes(bytes(2000))
    configure(models_dir=tmp_path / "own", model_cache_dir=tmp_path / "cache")
    # The page's own server stands in for a hub that refuses.
    monkeypatch.setenv("HF_ENDPOINT", site.origin)
    page.goto(site.address("settings/models"))

    expect(page.get_by_role("group", name="Sound events")).to_contain_text("2.0 kB · yamnet.tfliteReady")
    expect(page.get_by_label("Your models folder")).to_be_disabled()
    expect(page.get_by_text("Set by the environment variable SEEHEAR_MODELS_DIR.")).to_be_visible()
    turns = page.get_by_role("group", name="Speaker turns")
    expect(turns).to_contain_text("6.0 MB to download")
    button(turns, "Install").click()
    expect(activity(page, "Speaker turns")).to_contain_text("Cannot download the segmentation model")

    page.get_by_role("switch", name="Download models automatically").uncheck()
    wait_for(lambda: not load_settings().auto_setup)
