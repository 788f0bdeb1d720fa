"""The subtitle round trip: numbered cues, batches of their translations, and the track that those make."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import seehear
from seehear import SeehearError
from seehear.media.subtitles import read_subtitle_file
from seehear.store.database import connect
from tests.support.exports import write_sidecar
from tests.support.interfaces import cli, cli_json, mcp_client, text_of
from tests.support.media import make_video
from tests.support.speech import make_speech, need_speech_models

ENGLISH = [(1, 3, "Um, good morning."), (4, 6, "Yes."), (8, 18, "The next question comes from Narberth, Pennsylvania.")]
CHINESE = {1: "嗯，早上好。", 2: "是的。", 3: "下一个问题来自宾夕法尼亚州纳伯斯的一位听众，她想知道花园的事。"}
SCRIPT = [
    ("a", "Good morning everyone, and welcome to the meeting."),
    ("b", "The garden looks very good this year."),
    ("a", "We should plant more trees before the winter."),
]


@pytest.fixture
def talk(tmp_path):
    video = make_video(tmp_path / "talk.mp4", seconds=20, fps=1)
    write_sidecar(video, *ENGLISH)
    return video


def cues_of(path, **options):
    return {cue["number"]: cue["text"] for cue in seehear.transcript_edit("cues", path, **options).data["cues"]}


def translate(path, lines, language="zh"):
    data = seehear.transcript_edit("translate", path, language, lines).data
    return data["missing_numbers"], data["outdated_numbers"], data["orphaned_numbers"]


def exported(path, words, name="out/cues.srt", **options):
    result = seehear.video_export(path, path.parent / name, words=words, overwrite=True, **options)
    return [(cue.start, cue.end, cue.text) for cue in read_subtitle_file(path.parent / name).cues], result


def test_batches_make_a_track_that_is_read_searched_quoted_and_exported_uncut(talk, tmp_path):
    assert cli_json("transcript", "cues", talk)["cues"][1] == {
        "number": 2,
        "start": 4,
        "end": 6,
        "speaker": None,
        "text": "Yes.",
    }
    assert cli_json("transcript", "translate", talk, "Chinese", json.dumps({2: CHINESE[2]}))["missing_numbers"] == [
        1,
        3,
    ]
    assert list(cues_of(talk, language="zh")) == [1, 3]
    assert "Not translated: 1, 3." in exported(talk, "zh")[1].data["missing"][0]["reason"]
    assert translate(talk, {"1": CHINESE[1], 3: CHINESE[3]}) == ([], [], [])
    assert cli("cache", "clear").returncode == 0

    track = seehear.video_read(talk, frames=0).data["subtitles"][-1]
    assert (track["language"], track["origin"]) == ("zh", "translation")
    assert [cue["text"] for cue in track["cues"]] == list(CHINESE.values())
    assert seehear.library_search("宾夕法尼亚州").data["clips"][0]["match"]["start"] == 8
    for quote in ("是的", "Yes"):
        assert seehear.video_export(talk, tmp_path / f"{quote}.txt", quote=quote, words="zh").data["start"] == 4
    for suffix in ("srt", "vtt", "ass"):
        cues, result = exported(talk, "zh,en", f"out/both.{suffix}")
        assert cues == [(start, end, f"{CHINESE[n]}\n{text}") for n, (start, end, text) in enumerate(ENGLISH, 1)]
        assert result.status == "complete"
    assert exported(talk, "en,zh", cut=["0-3.5"])[0][0] == (0.5, 2.5, "Yes.\n是的。")


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ({1: "好", 4: "多", 5: "余"}, "No such cues (the last is 3): 4-5."),
        ({1: "好", 2: " \n"}, "Empty (null leaves a cue blank): 2."),
        ({1: "好", "two": "是"}, "lines['two']"),
        ('{"1": "好",', "not JSON"),
    ],
)
def test_a_bad_batch_changes_nothing(talk, lines, problem):
    with pytest.raises(SeehearError, match=re.escape(problem)):
        translate(talk, lines)
    assert seehear.transcript_edit("list", talk).data["edits"] == []


def test_a_batch_can_be_replaced_corrected_undone_and_forgotten(talk, home):
    translate(talk, CHINESE | {1: "早上好，十五号。\r\n\r\n第二行"})
    translate(talk, {2: None})
    seehear.transcript_edit("correct", talk, "早上", "上午")
    seehear.transcript_edit("correct", talk, "Um", "15")
    seehear.transcript_edit("correct", talk, "15", "fifty")
    cues, result = exported(talk, "zh")
    assert [text for _, _, text in cues] == ["上午好，十五号。\n第二行", CHINESE[3]]
    assert "Changed since they were translated: 1." in result.text
    assert not any("是的" in clip["text"] for clip in seehear.library_search("是的").data["clips"])
    seehear.transcript_edit("undo", talk, id=2)
    assert exported(talk, "zh")[0][1][2] == "是的。"
    assert [edit["count"] for edit in seehear.transcript_edit("list", talk).data["edits"]] == [3, 1, 1, 1]
    assert "是的" in seehear.library_search("是的").data["clips"][0]["text"]

    seehear.video_index([talk], forget=True, yes=True)
    assert not any("纳伯斯".encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())
    with connect() as database:
        assert not database.execute("SELECT 1 FROM cue_numbers").fetchall()


def test_a_translation_follows_its_lines_when_the_subtitles_are_revised(talk):
    translate(talk, CHINESE)
    write_sidecar(talk, (0, 1, "Hello."), (2, 4, ENGLISH[0][2]), (9, 19, ENGLISH[2][2]))
    cues, result = exported(talk, "zh,en")
    assert cues == [
        (0, 1, "Hello."),
        (2, 4, f"{CHINESE[1]}\n{ENGLISH[0][2]}"),
        (4, 6, "是的。"),
        (9, 19, f"{CHINESE[3]}\n{ENGLISH[2][2]}"),
    ]
    assert result.status == "partial"
    assert list(cues_of(talk)) == [4, 1, 3]
    assert translate(talk, {4: "你好。"}) == ([], [], [2])
    assert translate(talk, {2: None}) == ([], [], [])


def test_an_exported_translation_counts_only_once_the_user_has_revised_it(talk):
    translate(talk, CHINESE)
    exported(talk, "zh", "talk.zh.srt")
    assert len(seehear.video_read(talk, frames=0).data["subtitles"]) == 2
    revised = talk.with_name("talk.zh.srt")
    revised.write_text(revised.read_text("utf-8").replace("是的", "对"), "utf-8")
    os.utime(revised, (2**32, 2**32))
    assert exported(talk, "zh")[0][1][2] == "对。"


def test_a_subtitle_file_alone_is_corrected_and_translated_and_stays_so_when_saved_again(talk):
    alone = talk.with_suffix(".srt").rename(talk.with_name("film.en.srt"))
    seehear.transcript_edit("correct", alone, "morning", "evening")
    assert cues_of(alone)[1] == "Um, good evening."
    translate(alone, CHINESE)
    alone.write_text(alone.read_text().replace("Yes.", "No."), "utf-16")
    cues, result = exported(alone, "en,zh")
    assert [text for _, _, text in cues[:2]] == [f"Um, good evening.\n{CHINESE[1]}", "No.\n是的。"]
    assert "Changed since they were translated: 2." in result.text
    assert seehear.library_search("纳伯斯").data["clips"][0]["source"] == str(alone)


def test_batches_may_come_at_once(talk):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda number: translate(talk, {number: CHINESE[number]}), CHINESE))
    assert cues_of(talk, language="zh") == {}


@pytest.mark.anyio
@pytest.mark.slow
async def test_an_agent_pages_through_what_is_left_and_misses_nothing(talk, configure):
    configure(max_text_chars=2000)
    write_sidecar(talk, *((n / 5, n / 5 + 0.2, f"This is the line with the number {n + 1}.") for n in range(90)))
    arguments = {"action": "cues", "path": str(talk), "language": "de"}
    async with mcp_client() as client:
        for _ in range(9):
            page = text_of(await client.call_tool("transcript_edit", arguments))
            assert len(page) <= 2000
            lines = dict(re.findall(r"(?m)^(\d+) \[.*?\] (.*)$", page))
            answer = await client.call_tool(
                "transcript_edit", {**arguments, "action": "translate", "offset": 0, "lines": lines}
            )
            if not (more := re.search(r"offset=(\d+)\)$", page)):
                break
            arguments["offset"] = int(more[1])
    assert arguments["offset"]
    assert "All 90 are translated." in text_of(answer)


def test_numbers_outlast_a_correction_and_another_transcription_beside_subtitles(tmp_path, configure):
    need_speech_models("base")
    configure(asr_model="tiny")
    make_speech(meeting := tmp_path / "meeting.wav", SCRIPT)
    with pytest.raises(SeehearError, match="Not yet listed by cues: 1"):
        translate(meeting, {1: "早上好"})
    listed = cues_of(meeting)
    garden = next(number for number, text in listed.items() if "this" in text)
    seehear.transcript_edit("correct", meeting, "this", "now. Yes, as all who came here early have seen, even this")
    write_sidecar(meeting, (0, 9, "Someone else's subtitles."))
    assert translate(meeting, {number: f"第{number}句" for number in listed}) == ([], [garden], [])

    seehear.transcript_edit("undo", meeting, id=1)
    configure(asr_model="base")
    seehear.video_read(meeting)
    cues, result = exported(shutil.copy(meeting, tmp_path / "copy.wav"), "zh,en")
    assert "base" in result.text
    for word in ("this", "winter"):
        (number,) = (number for number, text in listed.items() if word in text)
        assert [text.split()[0] for _, _, text in cues if word in text] == [f"第{number}句"]
    ((number, text),) = cues_of(meeting, words="subtitles").items()
    assert (number > max(listed), text) == (True, "Someone else's subtitles.")
    assert garden in cues_of(meeting, words="speech")


def test_a_read_says_which_cues_a_translation_lacks(talk):
    translate(talk, {1: CHINESE[1], 2: CHINESE[2]})
    seehear.transcript_edit("correct", talk, "morning", "evening")
    text = seehear.video_read(talk, frames=0).text
    assert "Not translated: 3. Changed since they were translated: 1." in text
    assert '"talk.srt", utf-8' in text
    cues_of(talk)
    translate(talk, CHINESE)
    assert "Note on" not in seehear.video_read(talk, frames=0).text


@pytest.mark.parametrize("name", ["notes.md", "words.txt"])
def test_a_text_in_two_languages_gives_each_its_own_paragraphs(talk, name):
    alone = talk.with_suffix(".srt").rename(talk.with_name("film.en.srt"))
    translate(alone, CHINESE)
    seehear.video_export(alone, talk.with_name(name), words="zh,en")
    paragraphs = re.findall(r"(?m)^\[0:\d\d\]\S* (.*)", talk.with_name(name).read_text("utf-8"))
    assert paragraphs == [text for n, (_, _, english) in enumerate(ENGLISH, 1) for text in (CHINESE[n], english)]


def test_a_subtitle_file_alone_has_an_outline_and_notes(talk):
    alone = talk.with_suffix(".srt").rename(talk.with_name("film.en.srt"))
    seehear.transcript_edit("outline", alone, summary="A greeting.", chapters=[{"start": 7, "title": "Questions"}])
    seehear.video_export(alone, notes := talk.with_name("notes.md"))
    assert re.search(r"(?s)A greeting\..*Yes\..*# Questions.*Narberth", notes.read_text("utf-8"))


def test_a_language_is_chosen_by_any_of_its_names(talk):
    translate(talk, CHINESE, "Chinese")
    for words in ("Chinese, English", "中文，英文", "zh-CN,en"):
        assert exported(talk, words)[0][1] == (4, 6, "是的。\nYes.")


def test_a_change_for_everywhere_takes_neither_a_fragment_nor_the_number_in_another_language(talk):
    write_sidecar(talk, (0, 2, "比分是十一比八，一个球"), (3, 5, "二十一号有11个人"), (6, 8, "Eleven of 11 people"))
    seehear.transcript_edit("correct", talk, "十一", "十二")
    assert list(cues_of(talk).values()) == ["比分是十二比八，一个球", "二十一号有十二个人", "Eleven of 11 people"]


def test_a_cut_leaves_no_words_in_the_transcript_beside_a_translation_and_search_follows_a_move(tmp_path):
    need_speech_models()
    make_speech(speech := tmp_path / "speech.wav", SCRIPT[:1])
    translate(speech, dict.fromkeys(cues_of(speech), "早上好，欢迎参加会议。"))
    moved = speech.rename(tmp_path / "moved.wav")
    cues, result = exported(moved, "zh,en", cut=["the meeting"])
    assert "welcome" in cues[-1][2]
    assert "meeting" not in cues[-1][2]
    assert "may still show words that were cut: 0:0" in result.text
    assert seehear.library_search("欢迎参加会议").data["clips"][0]["source"] == str(moved)
