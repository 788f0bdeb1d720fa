import os
import shutil
import subprocess
import sys
from datetime import datetime

import pytest

import seehear
from seehear.models import EMBEDDING
from seehear.search import library
from seehear.store.database import connect
from tests.support.shared import need_models

MEETING = """WEBVTT

00:01.000 --> 00:04.000
<v Linda Okafor>The budget is fine, and the budget

00:04.000 --> 00:07.000
<v Linda Okafor>review is on Monday.

00:08.000 --> 00:10.000
<v 王小明>我们的預算不够。不要干预，算了。

00:11.000 --> 00:14.000
<v 王小明>Budgets are not my BUDGET.
"""


@pytest.fixture
def folder(tmp_path, configure):
    need_models(EMBEDDING)
    configure(search_rerank=False)
    folder = tmp_path / "meetings"
    folder.mkdir()
    (folder / "Weekly-20260305_140012.vtt").write_text(MEETING, encoding="utf-8")
    (folder / "old.srt").write_text("1\n00:00:09,000 --> 00:00:11,000\nA budget, at last.\n", encoding="utf-8")
    os.utime(folder / "old.srt", (datetime(2025, 6, 1, 12).timestamp(),) * 2)
    seehear.video_index(folder)
    return folder


def listed(**filters):
    return [(item["title"], item["date"], item["speakers"]) for item in seehear.library_list(**filters).data["items"]]


def mentions(query, **more):
    clips = seehear.library_search(query, exact=True, **more).data["clips"]
    return [(clip["start"], clip["match"].get("speaker")) for clip in clips]


def test_items_have_dates_and_speakers_also_those_of_an_older_release(folder):
    weekly = ("Weekly-20260305_140012", "2026-03-05", ["Linda Okafor", "王小明"])
    old = ("old", "2025-06-01", [])
    assert listed() == [weekly, old]
    assert listed(since="2026/3/5") == listed(speaker="okafor") == listed(name="WEEKLY") == [weekly]
    assert listed(until="2026-03-04") == [old]
    assert seehear.library_list().text.count(str(folder)) == 1
    with connect() as database:
        database.executescript("UPDATE library_media SET speakers = NULL; DELETE FROM library_labels")
    assert listed() == [weekly, old]


def test_a_date_and_a_title_follow_a_copy_and_are_forgotten_with_it(folder):
    library.set_title(next(medium for medium in library.known_media() if medium.title == "old"), "Kick-off")
    shutil.copyfile(folder / "old.srt", folder / "copy.srt")
    seehear.video_index(folder)
    assert listed(name="kick") == [("Kick-off", "2025-06-01", [])] * 2
    assert len(mentions("at last")) == 1
    library.forget([folder])
    with connect() as database:
        assert not database.execute("SELECT 1 FROM library_labels UNION SELECT 1 FROM library_wordings").fetchall()


def test_every_mention_is_given_in_order_and_nothing_that_resembles_it(folder):
    assert mentions("budget") == [(9, None), (1, "Linda Okafor"), (1, "Linda Okafor"), (11, "王小明")]
    assert mentions("budget review") == [(1, "Linda Okafor")]
    assert mentions("预算") == [(8, "王小明")]
    assert mentions("budget", speaker="小明") == [(11, "王小明")]
    assert mentions("Linda") == mentions("budge") == []
    first = seehear.library_search("budget", exact=True, max_clips=3).data
    assert (first["total"], len(first["clips"])) == (4, 3)
    assert mentions("budget", max_clips=3, cursor=first["cursor"]) == [(11, "王小明")]


def test_each_line_of_a_hit_says_who_spoke(folder):
    found = seehear.library_search("when is the review?", since="2026-01-01")
    assert "Monday.\n王小明: 我们的" in found.text
    [clip] = seehear.library_search("budget", speaker="Linda").data["clips"]
    assert {line["speaker"] for line in clip["lines"]} == {"Linda Okafor"}


def test_a_search_of_words_loads_no_decoder(folder):
    script = "import sys, seehear; seehear.library_search('budget'); sys.exit('av' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_listing_and_an_exact_search_load_nothing_heavy(folder):
    script = "import sys, seehear as s; s.library_list(); s.library_search('budget', exact=True); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "av", "onnxruntime", "ctranslate2", "tokenizers", "dateparser"} & set(loaded)
