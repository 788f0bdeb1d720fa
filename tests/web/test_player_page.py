import re

import pysubs2
import pytest

import seehear
from seehear.media.probe import probe
from seehear.search import library
from seehear.store.locks import named_lock
from tests.support.burnt_in import make_subtitled
from tests.support.interfaces import wait_for
from tests.support.library import write_subtitles
from tests.support.media import DEMO, make_audio, make_video, slide, stamp_of
from tests.support.page import (
    activity,
    agree,
    button,
    expect,
    find_serious_violations,
    open_page,
    save_download,
    scrolls_sideways,
    video_fact,
)
from tests.support.shared import corpus
from tests.support.speech import make_speech, need_speech_models
from tests.web.films import CUES, make_film, make_film_with_sidecars, open_only_medium
from tests.web.transcripts import correct, find_word, highlighted, select_words


def freeze(page):
    """Let the video count as playing while its time stands still."""
    page.locator("video").evaluate("video => (video.playbackRate = 0)")


def test_hit_plays_from_its_moment_and_everything_seeks(page, site, words_only, tmp_path):
    seehear.video_index([make_film(tmp_path / "海边 & 100%.mkv", audio=True)])
    open_page(page, site)
    page.keyboard.press("/")
    page.keyboard.type("lighthouse\n")
    expect(page.locator(".clip mark")).to_have_text("lighthouse")
    page.locator(".clip").first.click()

    lit = page.locator(".line[aria-current]")
    expect(lit).to_contain_text("The lighthouse blinks.")
    wait_for(lambda: video_fact(page, "currentTime") > 70)
    freeze(page)
    page.get_by_role("button", name="0:00", exact=True).click()
    assert video_fact(page, "currentTime") == pytest.approx(0, abs=0.2)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(lit).to_have_text("0:04A bicycle leans on the wall.")

    expect(page.locator(".tile")).to_have_count(12)
    page.locator(".tile").last.click()
    assert video_fact(page, "currentTime") > 72

    page.get_by_label("From", exact=True).fill("0:20")
    page.get_by_label("To", exact=True).fill("0:40")
    button(page, "Draw").click()
    page.get_by_alt_text("Sound picture").click()
    assert video_fact(page, "currentTime") == pytest.approx(30, abs=2)

    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("lighthouse")


def test_keys_work_and_the_address_keeps_the_time_and_track(page, site, words_only, tmp_path):
    sidecars = {".en.srt": CUES, ".zh.srt": [(4, 7, "一只长颈鹿走过。"), (70, 74, "灯塔在闪烁。")]}
    seehear.video_index([make_film_with_sidecars(tmp_path / "film.mp4", sidecars)])
    open_page(page, site, "library?q=长颈鹿")
    page.locator(".clip").click()
    expect(page.get_by_role("radio", name="Chinese")).to_be_checked()
    freeze(page)
    expect(page.locator(".line").first).to_contain_text("长颈鹿")
    assert page.locator("video").evaluate("video => video.textTracks[0].cues[0].text") == "一只长颈鹿走过。"

    page.get_by_role("button", name="0:04", exact=True).click()
    for key in ("l", "ArrowRight", "ArrowRight", "ArrowLeft", "m", " "):
        page.keyboard.press(key)
    assert [video_fact(page, name) for name in ("currentTime", "muted", "paused")] == [19, True, True]

    button(page, "Save as…").click()
    saved = save_download(page, tmp_path / "saved", lambda: agree(page, "Save"))
    assert (saved.name, pysubs2.load(str(saved))[0].text) == ("film.zh.srt", "一只长颈鹿走过。")

    page.wait_for_url("**t=19*")
    for redraw in (page.reload, page.get_by_role("radio", name="中文", exact=True).first.check):
        redraw()
        expect(page.locator("video")).to_have_js_property("currentTime", 19)
        expect(page.locator(".line").first).to_contain_text("长颈鹿")
    page.get_by_role("radio", name="英语").check()
    expect(page.locator(".line").first).to_contain_text("The kettle")
    page.get_by_label("每句下方显示").select_option(label="中文")
    expect(page.locator(".line", has_text="bicycle").locator(".translation")).to_have_text("一只长颈鹿走过。")


def test_burnt_in_subtitles_are_a_track_that_is_not_drawn_twice(page, site, words_only, tmp_path):
    seehear.video_index([make_subtitled(tmp_path / "film.mp4")])
    open_only_medium(page, site)
    expect(page.locator(".line").first).to_contain_text("Meet me at the old bridge")
    assert page.locator("video").evaluate("video => video.textTracks[0].mode") == "hidden"

    button(page, "Save as…").click()
    saved = save_download(page, tmp_path / "saved", lambda: agree(page, "Save"))
    assert (saved.name, pysubs2.load(str(saved))[1].text) == ("film.burnt-in.srt", "Which one?")


# In the lower window the transcript starts below the edge, however early it is drawn.
@pytest.mark.parametrize("height", [780, 560])
def test_lit_line_stays_in_a_phones_window(page, site, words_only, tmp_path, height):
    cues = [(start, start + 2, f"This is the line that starts at second {start}.") for start in range(0, 80, 2)]
    seehear.video_index([make_film(tmp_path / "long.mkv", cues)])
    page.set_viewport_size({"width": 390, "height": height})

    open_only_medium(page, site, "?t=78.5")

    expect(page.locator(".line[aria-current]")).to_be_in_viewport(ratio=1)
    expect(page.locator("video")).to_be_in_viewport(ratio=1)
    assert not scrolls_sideways(page)


def test_format_that_the_browser_lacks_is_shown_as_frames_until_it_is_converted(page, site, words_only, tmp_path):
    sidecars = {".srt": [(9, 11, "Near the end")]}
    seehear.video_index([make_film_with_sidecars(tmp_path / "old.avi", sidecars, seconds=12, fps=2, codec="mpeg4")])
    (medium,) = library.known_media()
    with named_lock(f"playable-{medium.key}"):
        open_only_medium(page, site)
        expect(page.get_by_text("A copy that this browser can play is being made.")).to_be_visible()
        expect(activity(page, "old")).to_contain_text("Converting for playback")
        button(activity(page, "old"), "Cancel").click()
        expect(button(page, "Convert it")).to_be_visible()
        page.reload()
        expect(button(page, "Convert it")).to_be_visible()

    expect(page.locator(".tile").first).to_be_visible()
    page.locator(".line").click()
    expect(page.locator(".line[aria-current]")).to_be_visible()
    (tmp_path / "still").write_bytes(site.client.get(page.locator(".stage img").get_attribute("src")).content)
    assert stamp_of(tmp_path / "still") == pytest.approx(9, abs=1)

    button(page, "Convert it").click()
    expect(page.locator("video")).to_have_js_property("videoWidth", 320)
    assert video_fact(page, "currentTime") == pytest.approx(9, abs=0.1)
    expect(page.locator("main .notice")).to_have_count(0)


def test_sound_that_the_browser_would_leave_out_is_converted(page, site, words_only, tmp_path):
    seehear.video_index([corpus("video/embedded_subs/sample_with_srt.mkv")])

    open_only_medium(page, site)

    expect(page.locator("video")).to_have_attribute("src", re.compile("converted"))
    page.locator("video").evaluate("video => { video.muted = true; video.play() }")
    wait_for(lambda: video_fact(page, "webkitAudioDecodedByteCount"))


def test_partial_transcript_says_so_and_is_finished_with_a_button(page, site, configure, tmp_path):
    need_speech_models()
    configure(diarize=False, language="en")
    make_speech(tmp_path / "talk.wav", [("a", "Good morning, everyone."), 200, ("a", "Thank you for listening.")])
    seehear.video_read(tmp_path / "talk.wav", end=5)
    open_page(page, site)
    expect(page.locator(".medium")).to_contain_text("Partly read")
    open_only_medium(page, site)
    expect(page.get_by_text("The rest cannot be searched yet.")).to_be_visible()
    expect(page.locator(".stage.sound-only")).to_be_visible()

    button(page, "Read the rest").click()

    expect(page.locator(".line").last).to_contain_text("3:2", timeout=120_000)
    expect(page.get_by_text("The rest cannot be searched yet.")).to_have_count(0)


def test_sound_alone_gets_a_plain_bar_and_the_wider_column_for_its_words(page, site, words_only, tmp_path):
    write_subtitles(tmp_path / "call.srt", [(0, 2, "Good morning.")])
    seehear.video_index([make_audio(tmp_path / "call.wav")])

    open_only_medium(page, site)

    expect(page.locator(".stage")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.get_by_role("region", name="Frames")).to_be_hidden()
    assert page.locator(".transcript").bounding_box()["width"] > page.locator(".stage").bounding_box()["width"]


def test_words_without_their_file_are_offered_nothing_that_needs_it(page, site, words_only, tmp_path):
    seehear.video_index([make_film(tmp_path / "talk.mkv", [(1, 3, "لا، ليس الآن!")])])
    (tmp_path / "talk.mkv").unlink()

    open_only_medium(page, site)

    expect(page.get_by_text("Select words to copy them as a quote.")).to_be_visible()
    for label in ("Save as…", "Edits", "Correct this line"):
        expect(button(page, label)).to_have_count(0)
    assert find_word(page, "لا")["x"] > find_word(page, "الآن")["x"]


def test_meeting_is_named_corrected_clipped_and_subtitled(page, site, tmp_path):
    need_speech_models()
    seehear.video_read(DEMO, frames=0)
    open_only_medium(page, site)
    expect(page.locator(".talk-time .speaker")).to_have_text(["S1", "S2"])
    colours = page.locator(".line").evaluate_all("lines => lines.map(line => getComputedStyle(line).borderLeftColor)")
    assert len(set(colours)) == 2

    freeze(page)
    word = find_word(page, "battery")
    page.mouse.click(word["right"] - 1, word["middle"])
    assert highlighted(page, "said") == ["battery"]
    assert 7 < video_fact(page, "currentTime") < 12

    button(page.locator(".talk-time"), "S2").click()
    page.get_by_label("Name of the speaker").fill("王芳")
    page.keyboard.press("Enter")
    expect(page.locator(".talk-time .speaker")).to_have_text(["S1", "王芳"])
    correct(page, "battery", "accumulator")
    correct(page, "factory", "workshop", everywhere=True)
    agree(page, "Replace all")
    expect(page.locator(".words", has_text="workshop").first).to_be_visible()
    button(page, "Edits").click()
    button(page.locator(".edits li", has_text="workshop"), "Undo").click()
    expect(page.locator(".lines")).to_contain_text("factory")
    button(page.locator(".edits li", has_text="workshop"), "Redo").click()
    expect(page.locator(".lines")).to_contain_text("workshop")
    button(page.locator(".edits li", has_text="workshop"), "Undo").click()
    expect(page.locator(".lines")).to_contain_text("factory")
    page.keyboard.press("Escape")

    select_words(page, "accumulator", "months")
    assert not find_serious_violations(page)
    button(page, "Copy the quote").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("“accumulator now lasts for")
    button(page, "Save as a clip").click()
    assert 1.5 < probe(save_download(page, tmp_path, lambda: agree(page, "Save"))).duration < 4

    button(page, "Save as…").click()
    expect(page.get_by_label("Say who speaks")).to_be_checked()
    subtitles = save_download(page, tmp_path, lambda: agree(page, "Save"))
    text = " ".join(cue.plaintext.replace("\n", " ") for cue in pysubs2.load(str(subtitles)))
    assert subtitles.name == "demo.srt"
    assert "王芳" in text
    assert "the accumulator now" in text

    select_words(page, "accumulator", "months")
    button(page, "Change the speaker").click()
    page.get_by_label("Who says this?").fill("Ann")
    agree(page, "Save")
    expect(page.locator(".line", has=button(page, "Ann")).locator(".words")).to_have_text(re.compile("^accumulator"))
    button(page.locator(".line", has=button(page, "Ann")), "Select this line").click()
    button(page, "Change the speaker").click()
    page.get_by_role("radio", name="S1").check()
    page.get_by_label("Also all else that Ann says").check()
    agree(page, "Save")
    expect(page.locator(".talk-time .speaker")).to_have_text(["S1", "王芳"])
    button(page, "Edits").click()
    for count in (1, 0):
        button(page.locator(".edits li", has_text="Speaker"), "Undo").last.click()
        expect(button(page.locator(".edits li", has_text="Speaker"), "Undo")).to_have_count(count)
    page.keyboard.press("Escape")

    button(page, "Transcribe again").click()
    page.get_by_label("Number of speakers").fill("1")
    agree(page, "Transcribe")
    expect(page.locator(".talk-time .speaker")).to_have_count(1, timeout=300_000)
    expect(page.locator(".lines")).to_contain_text("accumulator")


def test_doubtful_words_are_marked_and_played_in_turn(page, site, words_only, tmp_path):
    seehear.video_index([make_film(tmp_path / "talk.mkv")])

    def doubt_one_word(route):
        medium = route.fetch().json()
        medium["tracks"][0]["lines"][2]["words"][1][-1] = True
        route.fulfill(json=medium)

    # No model can be made to doubt a given word.
    page.route(f"**/api/library/{library.known_media()[0].key}", doubt_one_word)
    open_only_medium(page, site)

    expect(page.locator(".line .doubtful")).to_have_text("lighthouse")
    button(page, "Doubtful words: 1").click()
    assert 70 < video_fact(page, "currentTime") < 74


def test_brief_error_is_found_and_read_and_notes_are_saved(page, site, words_only, tmp_path):
    calm = slide("Building the project")
    alarm = slide("Building the project", "Error: disk is full")
    film = make_video(tmp_path / "build.mp4", seconds=30, fps=2, draw=lambda time: alarm if 14 <= time < 15 else calm)
    film.with_suffix(".srt").write_text("1\n00:00:02,000 --> 00:00:05,000\nNow we wait.\n", encoding="utf-8")
    seehear.video_index([film])
    open_only_medium(page, site)

    expect(page.get_by_role("region", name="Sound picture")).to_be_hidden()
    page.get_by_role("radio", name="Changes").check()
    button(page, "Frame at 0:14").click()
    button(page, "Read the text in this frame").click()
    expect(page.locator(".frame-text")).to_contain_text("disk is full")
    page.keyboard.press("Escape")

    button(page, "Save as…").click()
    page.get_by_role("radio", name="Notes").check()
    notes = save_download(page, tmp_path, lambda: agree(page, "Save")).read_text(encoding="utf-8")
    assert "Building the project" in notes
    assert "Now we wait." in notes
