"""Additions that transcribe. The words come from an endpoint that can be held up, so no step hangs on timing."""

import functools
import threading

import numpy as np
import pytest

import seehear
from seehear.models import SEGMENTATION
from seehear.search import library
from tests.support.interfaces import wait_for
from tests.support.internet import json_reply, loopback_internet
from tests.support.media import make_audio, tone
from tests.support.page import activity, add, agree, button, expect, open_page
from tests.support.shared import need_models
from tests.support.speech_endpoint import SpeechServer
from tests.web.films import make_film, open_only_medium


@pytest.fixture
def endpoint(configure, tmp_path):
    """It answers one request for each release of its `.turns`."""
    need_models(SEGMENTATION)
    server = SpeechServer()
    server.turns = threading.Semaphore(0)
    server.rule = lambda _: server.turns.acquire(timeout=120) and None
    (tmp_path / "internet").mkdir()
    with loopback_internet(tmp_path / "internet") as internet:
        internet.files["/v1/audio/transcriptions"] = server
        configure(asr_base_url=f"{internet.address}/v1", diarize=False)
        yield server
        server.turns.release(10)


def test_one_bar_moves_through_the_short_files_of_a_folder_and_names_each(page, site, endpoint, tmp_path):
    (tmp_path / "calls").mkdir()
    for number in (1, 2):
        make_audio(tmp_path / "calls" / f"call{number}.wav", tone(5, 200 * number))
    open_page(page, site)
    add(page, tmp_path / "calls")
    row = activity(page, "calls")
    shares = [0]

    def has_risen_twice(before):
        shares.append(row.get_by_role("progressbar").evaluate("bar => bar.value"))
        return len(set(shares)) >= before + 2

    for number in (1, 2):
        expect(row).to_contain_text(f"call{number}.wav ({number}/2)")
        wait_for(functools.partial(has_risen_twice, len(set(shares))))
        assert (number - 1) / 2 < shares[-1] < number / 2
        endpoint.turns.release()

    expect(row).to_contain_text("Added to the library: 2")
    assert shares == sorted(shares)


def test_cancelled_file_is_partly_read_on_its_card_its_hits_and_its_page(page, site, endpoint, tmp_path):
    open_page(page, site)
    endpoint.turns.release()
    # Two chunks with the same audio would be heard only once.
    add(page, make_audio(tmp_path / "meeting.wav", np.append(tone(60, 200), tone(60, 300))))
    wait_for(lambda: page.wait_for_timeout(50) or len(endpoint.fields) == 2)

    button(activity(page, "meeting.wav"), "Cancel").click()

    expect(page.locator(".medium")).to_contain_text("Partly read")
    open_page(page, site, "library?q=chunk")
    expect(page.locator(".clip")).to_contain_text("Partly read")
    page.get_by_role("link", name="meeting").click()
    expect(page.get_by_text("of 2:00 has been read. The rest cannot be searched yet.")).to_be_visible()
    expect(page.locator(".line")).to_have_count(1)

    endpoint.turns.release(2)
    button(page, "Read the rest").click()
    expect(page.locator(".line")).to_have_count(2)
    expect(page.get_by_text("The rest cannot be searched yet.")).to_have_count(0)


def test_sound_without_words_says_so_and_is_offered_only_what_fits_it(page, site, endpoint, tmp_path):
    endpoint.rule = lambda fields: None if fields.get("language") else json_reply({"text": "", "segments": []})
    open_page(page, site)

    add(page, make_audio(tmp_path / "hum.wav"))

    card = page.locator(".medium")
    expect(card.locator(".badge")).to_have_text(["No words"])
    expect(card.get_by_role("button")).to_have_text(["Transcribe again"])
    button(card, "Transcribe again").click()
    page.get_by_label("Spoken language").fill("en")
    agree(page, "Transcribe")
    expect(card.locator(".badge")).to_have_text(["Speech"])


def test_video_with_subtitles_is_transcribed_and_goes_back_to_automatic(page, site, endpoint, tmp_path):
    def hear(fields):
        text = f"Heard as {fields.get('language', 'anything')}."
        return json_reply({"language": "english", "text": text, "segments": [{"start": 1, "end": 2, "text": text}]})

    endpoint.rule = hear
    seehear.video_index([make_film(tmp_path / "film.mkv", [(0, 5, "Written.")], seconds=5, audio=True)])
    open_only_medium(page, site)

    button(page, "Transcribe").click()
    page.get_by_label("Spoken language").fill("de")
    agree(page, "Transcribe")
    expect(page.locator(".words")).to_have_text(["Heard as de."])
    assert seehear.library_search("heard", kinds=["speech"]).data["clips"]

    button(page, "Transcribe again").click()
    expect(page.get_by_label("Spoken language")).to_have_value("de")
    page.get_by_label("Spoken language").fill("")
    agree(page, "Transcribe")
    expect(page.locator(".words")).to_have_text(["Heard as anything."])
    page.locator(".transcript").get_by_role("radio", name="English").check()
    expect(page.locator(".words")).to_have_text(["Written."])


@pytest.mark.parametrize(("added", "outcome"), [("calls/call.wav", "Cancelled."), ("calls", "was removed")])
def test_removing_an_item_ends_the_work_on_it(page, site, endpoint, tmp_path, added, outcome):
    (tmp_path / "calls").mkdir()
    make_audio(tmp_path / "calls" / "call.wav", np.append(tone(60, 200), tone(60, 300)))
    endpoint.turns.release()
    open_page(page, site)
    add(page, tmp_path / added)
    wait_for(lambda: page.wait_for_timeout(50) or len(endpoint.fields) == 2)
    wait_for(library.known_media)
    open_only_medium(page, site)

    button(page, "Remove").click()
    agree(page, "Remove")
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    endpoint.turns.release()

    expect(activity(page, "call")).to_contain_text(outcome)
    assert not library.known_media()
