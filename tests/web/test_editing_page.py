"""Proofreading, cutting and translating beside the player."""

from fractions import Fraction

import docx
import pysubs2
import pytest

import seehear
from seehear.media.probe import probe
from tests.support.library import write_subtitles
from tests.support.media import DEMO
from tests.support.page import (
    agree,
    button,
    expect,
    find_serious_violations,
    save_download,
    warns_before_leaving,
)
from tests.support.speech import need_speech_models
from tests.web.films import make_film, open_only_medium
from tests.web.transcripts import correct, highlighted, select_words, type_over

TALK = [
    (0, 3, "This is Diane in New Jersey."),
    (4, 7, "And I'm Sheila, 🙂 from New Jersey too."),
    (8, 11, "Oh, I'm glad it went very well, Diane."),
    (12, 15, "比分是十一比八，一个不少。"),
]


@pytest.fixture
def talk(page, site, words_only, tmp_path):
    """The texts of the lines of an open film."""
    seehear.video_index([make_film(tmp_path / "talk.mkv", TALK, seconds=16)])
    open_only_medium(page, site)
    return page.locator(".words")


def test_words_are_found_and_replaced_after_a_preview(page, talk):
    page.keyboard.press("/")
    page.keyboard.type("new jersey\n")
    expect(page.locator(".find-bar").get_by_role("status")).to_have_text("2/2")
    assert highlighted(page, "found") == ["New Jersey"] * 2

    button(page, "Replace…").click()
    page.get_by_label("Replace with").fill("Ohio")
    expect(page.locator(".preview li").last).to_contain_text("🙂 from Ohio too.")
    expect(page.get_by_text("Places: 2")).to_be_visible()
    expect(talk.first).to_have_text(TALK[0][2])
    assert not find_serious_violations(page)
    agree(page, "Replace all")

    expect(talk.first).to_have_text("This is Diane in Ohio.")
    expect(page.get_by_text("No match")).to_be_visible()
    select_words(page, "from", "Ohio too")
    button(page, "Copy the quote").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("“from Ohio too.”")


def test_change_for_everywhere_is_shown_first_and_spreads_only_as_whole_words(page, talk):
    for old, new, changes in [
        ("Diane in New Jersey", "Dianne in New York", ["Diane → DiannePlaces: 2", "Jersey → YorkPlaces: 2"]),
        ("And I'm", "And hi, I'm", ["And I'm → And hi, I'mPlaces: 1"]),
        ("十一", "十二", ["十一 → 十二Places: 1"]),
    ]:
        correct(page, old, new, everywhere=True)
        expect(page.locator(".preview > .row")).to_have_text(changes)
        agree(page, "Replace all")
        expect(page.get_by_label("Text of the line")).to_have_count(0)
    correct(page, "very well", "very very well")
    correct(page, "very very well", "very very very well")

    expect(talk).to_have_text(
        [
            "This is Dianne in New York.",
            "And hi, I'm Sheila, 🙂 from New York too.",
            "Oh, I'm glad it went very very very well, Dianne.",
            "比分是十二比八，一个不少。",
        ]
    )


def test_typed_text_outlasts_other_edits_leaving_and_reloading(page, talk):
    assert not warns_before_leaving(page)
    type_over(page, "Diane in", "Dianne in")
    type_over(page, "Sheila", "Shelagh").press("Enter")
    expect(talk.nth(1)).to_contain_text("Shelagh")
    # This changes the very line that is being typed in.
    button(page, "Replace…").click()
    page.get_by_label("Find", exact=True).fill("Jersey")
    page.get_by_label("Replace with").fill("York")
    expect(page.locator(".preview li").first).to_contain_text("New York")
    agree(page, "Replace all")
    expect(talk.nth(1)).to_contain_text("York")

    page.locator("a.back").click()
    expect(page.locator(".medium")).to_be_visible()
    assert warns_before_leaving(page)
    page.locator(".medium .title-link").click()
    expect(page.get_by_label("Text of the line")).to_have_value("This is Dianne in New Jersey.")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    button(page, "Unsaved: 1").click()
    page.keyboard.press("Enter")

    expect(talk.first).to_have_text("This is Dianne in New York.")
    assert not warns_before_leaving(page)


def test_long_transcript_is_whole_for_the_keyboard_and_keeps_its_rows_after_an_edit(page, site, words_only, tmp_path):
    cues = [(start, start + 4, f"This is said at second {start}.") for start in range(0, 3600, 5)]
    seehear.video_index([make_film(tmp_path / "long.mkv", cues, seconds=3600, fps=Fraction(1, 100))])
    open_only_medium(page, site, "?t=1800")
    expect(page.locator(".line[aria-current]")).to_be_in_viewport(ratio=1)
    expect(page.locator(".lines").get_by_role("listitem")).to_have_count(720)
    assert page.evaluate("find('second 3000.')")
    page.evaluate("getSelection().empty()")

    page.get_by_role("searchbox").fill("second 900.")
    expect(page.locator(".line", has_text="second 900.")).to_be_in_viewport(ratio=1)
    other = page.locator(".line").first.element_handle()
    correct(page, "second 900", "minute 15")
    assert other.evaluate("row => row.isConnected")

    page.keyboard.press("End")
    expect(button(page, "59:55")).to_be_focused()
    expect(page.locator(".line").last).to_be_in_viewport()
    for key in ("Tab", "Enter", "Delete"):
        page.keyboard.press(key)
    expect(page.locator(".words del")).to_have_text("This is said at second 3595.")


def test_subtitle_file_alone_is_corrected_translated_and_saved_in_both_languages(page, site, words_only, tmp_path):
    seehear.video_index([write_subtitles(tmp_path / "talk.srt", TALK[:3])])
    open_only_medium(page, site)
    correct(page, "Diane", "Dianne")
    page.get_by_label("Under each line").select_option(label="Translate into…")
    agree(page, "Begin")

    # Enter goes on to the next line at once.
    button(page, "Type the translation").first.click()
    page.keyboard.type("我是戴安。\n我是希拉。\n")
    expect(button(page, "我是希拉。")).to_be_visible()
    expect(page.locator(".line").last.get_by_label("Translation", exact=True)).to_be_focused()
    page.keyboard.type("很顺利")
    button(page, "我是戴安。").click()
    page.locator(".line").first.get_by_label("Translation", exact=True).fill("我是黛安。")
    page.keyboard.press("Enter")
    expect(button(page, "我是黛安。")).to_be_visible()
    assert not find_serious_violations(page)

    page.locator("a.back").click()
    expect(page.locator(".medium")).to_be_visible()
    page.get_by_role("searchbox").fill("希拉")
    page.keyboard.press("Enter")
    page.locator(".clip").first.click()
    page.get_by_label("Translation", exact=True).press("Enter")
    expect(page.locator(".translation")).to_have_text(["我是黛安。", "我是希拉。", "很顺利"])

    button(page, "Save as…").click()
    page.get_by_label("Format").select_option("ass")
    page.get_by_label("Font size").fill("33")
    page.get_by_label("Position").select_option("top")
    saved = pysubs2.load(str(save_download(page, tmp_path / "saved", lambda: agree(page, "Save"))))
    assert saved[0].plaintext == "我是黛安。\nThis is Dianne in New Jersey."
    style = saved.styles[saved[0].style]
    assert (style.fontsize, style.alignment) == (33, pysubs2.Alignment.TOP_CENTER)


def test_transcript_is_saved_for_word(page, talk, tmp_path):
    button(page, "Save as…").click()
    page.get_by_role("radio", name="Notes").check()
    page.get_by_label("Format").select_option("docx")
    page.get_by_label("Include the slides").uncheck()

    saved = save_download(page, tmp_path, lambda: agree(page, "Save"))

    assert "Diane in New Jersey" in " ".join(paragraph.text for paragraph in docx.Document(saved).paragraphs)


def test_bad_range_is_refused_in_the_dialog(page, talk):
    button(page, "Save as…").click()
    page.get_by_role("radio", name="Clip").check()
    dialog = page.get_by_role("dialog")
    for start, complaint in [("0:14", "must be after"), ("abc", "abc")]:
        dialog.get_by_label("From").fill(start)
        agree(page, "Save")
        expect(dialog.get_by_role("alert")).to_contain_text(complaint)


def test_struck_words_are_left_out_of_an_edit_of_several_parts(page, site, tmp_path):
    need_speech_models()
    seehear.video_read(DEMO, frames=0)
    open_only_medium(page, site)
    first = page.locator(".line").first
    battery = page.locator(".line", has_text="battery").first
    select_words(page, "battery", "months")
    button(page, "Strike out").click()
    select_words(page, "months", "months")
    button(page, "Bring back").click()
    struck = page.locator(".words del")
    expect(struck).to_contain_text("battery now lasts")
    expect(struck).not_to_contain_text("months")
    for line in (battery, first):
        button(line, "Select this line").click()
        button(page, "Add as a part").click()
    page.reload()

    button(page, "Save the edit").click()
    button(page, "Move up").click()
    page.get_by_label("Remove fillers").check()
    page.get_by_label("Shorten long pauses").check()
    page.get_by_label("Format").select_option("srt")
    assert not find_serious_violations(page)
    cues = pysubs2.load(str(save_download(page, tmp_path, lambda: agree(page, "Save"))))
    text = " ".join(cue.plaintext for cue in cues)
    assert text.split()[0] == first.locator(".words").text_content().split()[0]
    assert "months" in text
    assert "battery" not in text

    button(page, "Save the edit").click()
    page.get_by_label("Format").select_option("wav")
    assert 1 < probe(save_download(page, tmp_path, lambda: agree(page, "Save"))).duration < 10
    button(page, "Start over").click()
    agree(page, "Start over")
    expect(struck).to_have_count(0)
