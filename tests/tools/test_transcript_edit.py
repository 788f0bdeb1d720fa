"""Edits over real transcripts, and the exports that are made from those."""

import json
import os
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.media.subtitles import read_subtitle_file
from seehear.search import library
from seehear.speech.edits import forget_edits
from seehear.speech.pipeline import transcribed_media
from seehear.speech.revisions import edit_revisions
from seehear.store.database import connect
from seehear.store.identity import media_key
from tests.support.exports import seconds_of, write_sidecar
from tests.support.interfaces import cli, cli_json, mcp_client, text_of
from tests.support.media import make_video
from tests.support.speech import make_speech, need_speech_models

SCRIPT = [
    ("a", "Good morning everyone, and welcome to the meeting."),
    ("b", "Thank you. The garden looks very good this year."),
    ("a", "We should plant more trees in the garden before the winter."),
    ("b", "I will order them on Monday, when the shop is open."),
]
NEXT_WEEK = [
    ("b", "The trees have arrived, and they are standing behind the house."),
    ("a", "That is very good news. We can start to dig tomorrow morning."),
    ("b", "I will bring the tools and something to drink."),
    ("a", "Then everything is ready, and we can all go home."),
]


@pytest.fixture(scope="module")
def transcribed(tmp_path_factory):
    """A meeting, its true turns, and a home in which it has been read."""
    need_speech_models()
    folder = tmp_path_factory.mktemp("meeting")
    turns = make_speech(folder / "meeting.wav", SCRIPT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEEHEAR_HOME", str(folder / "home"))
        seehear.video_read(folder / "meeting.wav")
    return folder / "meeting.wav", turns, folder / "home"


@pytest.fixture
def meeting(transcribed, home):
    shutil.copytree(transcribed[2], home, dirs_exist_ok=True)
    return transcribed[0]


@pytest.fixture
def subtitled(tmp_path):
    video = make_video(tmp_path / "talk.mp4", seconds=20, fps=1)
    write_sidecar(video, (1, 3, "Catching is hard."), (11, 13, "So is catching a ball."))
    return video


def turns_of(path, **options):
    turns = seehear.video_read(path, **options).data["transcript"]["turns"]
    return [(turn["speaker"], turn["text"]) for turn in turns]


def speakers_of(path, **options):
    return [speaker for speaker, _ in turns_of(path, **options)]


def cues_of(path):
    return [cue["text"] for cue in seehear.video_read(path, frames=0).data["subtitles"][0]["cues"]]


def fail(code, *args, **options):
    with pytest.raises(SeehearError) as caught:
        seehear.transcript_edit(*args, **options)
    assert caught.value.code == code
    return caught.value.message


def test_names_and_corrections_show_at_once_in_reading_and_in_every_export(meeting, tmp_path):
    heard = sum(text.lower().count("garden") for _, text in turns_of(meeting))
    cli_json("transcript", "name", meeting, "s1", "王芳")
    edits = cli_json("transcript", "correct", meeting, "garden", "orchard")["edits"]

    assert [(edit["id"], edit["kind"]) for edit in edits] == [(1, "name"), (2, "correction")]
    assert edits[1]["count"] == heard
    assert speakers_of(meeting) == ["王芳", "S2", "王芳", "S2"]
    paths = [seehear.video_read(meeting).data["transcript"]["srt"]]
    paths += [
        seehear.video_export(meeting, tmp_path / f"out.{end}").data["path"] for end in ("vtt", "txt", "json", "md")
    ]
    for path in paths:
        text = Path(path).read_text(encoding="utf-8")
        assert "王芳" in text and "orchard" in text and "garden" not in text, path


def test_a_read_rewrites_its_subtitle_file_only_when_that_differs(meeting):
    def read_srt():
        return Path(seehear.video_read(meeting).data["transcript"]["srt"])

    srt = read_srt()
    as_heard = srt.read_bytes()
    os.utime(srt, (0, 0))
    assert read_srt().stat().st_mtime == 0

    seehear.transcript_edit("name", meeting, "S2", "Bea")
    assert b"Bea: " in read_srt().read_bytes()
    seehear.transcript_edit("undo", meeting)
    assert read_srt().read_bytes() == as_heard
    srt.write_bytes(b"")
    assert read_srt().read_bytes() == as_heard


def test_edits_survive_clearing_the_cache_and_a_trial_of_another_model(meeting, tmp_path):
    seehear.transcript_edit("name", meeting, "S2", "Bea")
    last_turn = seehear.video_read(meeting).data["transcript"]["turns"][-1]
    seehear.transcript_edit("correct", meeting, "Monday", "Friday", at=int(last_turn["start"]))
    assert cli("cache", "clear").returncode == 0
    speaker, text = turns_of(meeting, model="tiny")[-1]
    assert speaker == "Bea"
    assert "Friday" in text
    seehear.video_export(meeting, tmp_path / "words.json")
    exported = json.loads((tmp_path / "words.json").read_bytes())["turns"]
    assert exported == seehear.video_read(meeting).data["transcript"]["turns"]


def test_a_name_is_withheld_when_its_speaker_is_merged_with_another_and_returns_after(meeting):
    seehear.transcript_edit("name", meeting, "S1", "Ann")
    assert set(speakers_of(meeting, speakers=1)) == {"S1"}
    assert "not in effect" in seehear.transcript_edit("list", meeting).text
    assert speakers_of(meeting, speakers=2, start=6)[-2:] == ["Ann", "S2"]


def test_a_name_can_be_changed_taken_off_and_undone(meeting):
    seehear.transcript_edit("name", meeting, "S1", "Ann")
    seehear.transcript_edit("name", meeting, "ann", "Anne")
    assert 'S1 ("Anne"), S2' in fail("unknown_speaker", "name", meeting, "S3", "Cy")
    seehear.transcript_edit("name", meeting, "Anne", "S1")
    assert speakers_of(meeting)[0] == "S1"
    seehear.transcript_edit("undo", meeting)
    assert speakers_of(meeting)[0] == "Anne"
    assert "same name" in fail("bad_argument", "name", meeting, "S2", "S1")
    fail("bad_argument", "name", meeting, "S2", " \n")


def test_a_voice_is_known_in_the_next_meeting_only_when_asked_and_until_forgotten(meeting, tmp_path):
    make_speech(tmp_path / "next.wav", NEXT_WEEK)
    seehear.transcript_edit("name", meeting, "S2", "Bea")
    seehear.transcript_edit("name", meeting, "S1", "Anm", remember=True)
    seehear.transcript_edit("name", meeting, "S1", "Ann", remember=True)
    assert [voice["name"] for voice in cli_json("transcript", "voices")["voices"]] == ["Ann"]
    assert speakers_of(tmp_path / "next.wav") == ["S1", "Ann", "S1", "Ann"]

    assert '"Ann"' in fail("unknown_voice", "voices", forget="Bea")
    assert cli_json("transcript", "voices", "--forget", "ann")["voices"] == []
    assert speakers_of(tmp_path / "next.wav") == ["S1", "S2", "S1", "S2"]
    assert speakers_of(meeting)[0] == "Ann"


def test_an_agent_remembers_a_voice_only_with_the_users_consent(meeting, configure):
    def remember():
        with calling(Call(Caller("mcp"))):
            result = seehear.transcript_edit("name", meeting, "S1", "Ann", remember=True)
        return result.text, [voice["name"] for voice in seehear.transcript_edit("voices").data["voices"]]

    text, voices = remember()
    assert ("config set remember_voices true" in text, voices, speakers_of(meeting)[0]) == (True, [], "Ann")
    configure(remember_voices=True)
    assert remember()[1] == ["Ann"]


def test_undoing_a_name_forgets_the_voice_that_came_with_it_until_it_is_redone(meeting):
    seehear.transcript_edit("name", meeting, "S1", "Ann", remember=True)
    seehear.transcript_edit("undo", meeting)
    assert seehear.transcript_edit("voices").data["voices"] == []
    assert speakers_of(meeting)[0] == "S1"

    seehear.transcript_edit("redo", meeting)
    assert [voice["name"] for voice in seehear.transcript_edit("voices").data["voices"]] == ["Ann"]
    assert speakers_of(meeting)[0] == "Ann"


def test_remembering_a_voice_renews_only_the_media_that_it_is_heard_in(meeting, tmp_path):
    make_speech(tmp_path / "next.wav", NEXT_WEEK)
    make_speech(tmp_path / "other.wav", [turn for turn in NEXT_WEEK if turn[0] == NEXT_WEEK[0][0]])
    seehear.video_index([tmp_path / "next.wav", tmp_path / "other.wav"])
    before = {medium.title: medium.revision for medium in transcribed_media()}

    seehear.transcript_edit("name", meeting, "S1", "Ann", remember=True)

    after = {medium.title: medium.revision for medium in transcribed_media()}
    assert (after["next"] > before["next"], after["other"]) == (True, before["other"])
    assert "Ann" in {line.speaker for line in library.stored_lines(media_key(tmp_path / "next.wav"))}


def test_a_quote_is_cut_in_the_pauses_around_it(meeting, transcribed, tmp_path):
    before, quoted, after = transcribed[1][1:4]
    quote = turns_of(meeting)[2][1]
    data = seehear.video_export(meeting, tmp_path / "quote.wav", quote=quote.upper()).data
    assert before[1] < data["start"] < quoted[0]
    assert quoted[1] - 0.35 < data["end"] < after[0]
    assert seconds_of(data["path"]) == pytest.approx(data["end"] - data["start"], abs=0.002)
    assert data["text"] == quote


def test_a_part_of_a_subtitle_is_timed_by_the_speech(meeting, transcribed, tmp_path):
    copy = shutil.copy(meeting, tmp_path / "copy.wav")
    first, second = transcribed[1][:2]
    write_sidecar(copy, (first[0], second[1], f"{first[3]} {second[3]}"))
    data = seehear.video_export(copy, tmp_path / "quote.wav", quote=second[3]).data
    assert first[1] < data["start"] < second[0]


def test_subtitles_saved_beside_the_medium_do_not_replace_its_transcript(meeting, tmp_path):
    copy = shutil.copy2(meeting, tmp_path / "copy.wav")
    seehear.video_export(copy, tmp_path / "copy.srt")
    seehear.transcript_edit("name", copy, "S1", "Ann")
    seehear.video_export(copy, tmp_path / "copy.srt", overwrite=True)
    seehear.video_export(copy, tmp_path / "words.json")
    assert read_subtitle_file(tmp_path / "copy.srt").cues[0].text.startswith("Ann: Good morning")
    assert json.loads((tmp_path / "words.json").read_bytes())["turns"][0]["words"][0]["text"] == "Good"


def test_subtitles_are_corrected_in_one_place_or_everywhere_and_their_file_never_changes(subtitled):
    before = subtitled.with_suffix(".srt").read_bytes()
    seehear.transcript_edit("correct", subtitled, "catching", "caching", at="0:01")
    assert cues_of(subtitled) == ["Caching is hard.", "So is catching a ball."]
    seehear.transcript_edit("correct", subtitled, "is", "was")
    assert cues_of(subtitled) == ["Caching was hard.", "So was catching a ball."]
    assert [edit["id"] for edit in seehear.transcript_edit("undo", subtitled, id=1).data["edits"]] == [2]
    assert cues_of(subtitled) == ["Catching was hard.", "So was catching a ball."]
    cli_json("transcript", "correct", subtitled, "so", "")
    assert cues_of(subtitled)[1] == "Was catching a ball."
    assert subtitled.with_suffix(".srt").read_bytes() == before


def test_a_correction_that_would_change_nothing_is_refused_with_what_is_there(subtitled):
    assert 'Nearest: 0:01-0:02 "Catching";' in fail("words_not_found", "correct", subtitled, "cashing", "caching")
    assert "It is said at: 0:12" in fail("words_not_found", "correct", subtitled, "ball", "bell", at=2)
    assert "has no edits" in fail("unknown_edit", "undo", subtitled)
    assert seehear.transcript_edit("list", subtitled).data["edits"] == []


def test_a_list_of_changes_is_previewed_and_then_applied_in_order(subtitled, tmp_path):
    changes = [{"old": "catching", "new": "caching"}, {"old": "caching a", "new": "throwing a", "at": "0:11"}]
    preview = seehear.transcript_edit("correct", subtitled, changes=changes, dry_run=True)
    assert [[(place["before"], place["after"]) for place in each["places"]] for each in preview.data["changes"]] == [
        [("Catching is hard.", "Caching is hard."), ("So is catching a ball.", "So is caching a ball.")],
        [("So is caching a ball.", "So is throwing a ball.")],
    ]
    assert preview.data["changes"][0]["places"][0]["start"] == 1
    assert "So is throwing a ball." in preview.text
    assert preview.data["edits"] == []

    (tmp_path / "changes.json").write_text(json.dumps(changes), encoding="utf-16")
    data = cli_json("transcript", "correct", subtitled, "--changes", f"@{tmp_path / 'changes.json'}")
    assert [(each["id"], each["count"]) for each in data["changes"]] == [(1, 2), (2, 1)]
    assert cues_of(subtitled) == ["Caching is hard.", "So is throwing a ball."]


def test_one_bad_change_stops_the_whole_list(subtitled):
    good = {"old": "hard", "new": "easy"}
    message = fail("words_not_found", "correct", subtitled, changes=[{"old": "bat", "new": "b"}, good, good])
    assert message.startswith('Nothing was changed. Change 1: "bat"') and 'Change 3: "hard"' in message
    assert "changes[1]['new'] is missing" in fail("bad_argument", "correct", subtitled, changes=[good, {"old": "a"}])
    assert "not JSON" in fail("bad_argument", "correct", subtitled, changes="hard=easy")
    fail("missing_argument", "correct", subtitled, "hard")
    assert seehear.transcript_edit("list", subtitled).data["edits"] == []


def test_a_correction_may_repeat_a_word(subtitled):
    assert "Give its time" in fail("words_not_found", "correct", subtitled, "hard", "is hard")
    seehear.transcript_edit("correct", subtitled, "hard", "is hard", at=2)
    seehear.transcript_edit("correct", subtitled, "a ball", "a a ball")
    assert cues_of(subtitled) == ["Catching is is hard.", "So is catching a a ball."]


def test_a_change_for_everywhere_never_spreads_from_a_fragment(subtitled):
    write_sidecar(subtitled, (1, 3, "十一比八，二十一比九"), (11, 13, "一个地球在动一样"))
    for old in ("一", "1"):
        assert "Give more words" in fail("words_not_found", "correct", subtitled, old, "二")
    seehear.transcript_edit("correct", subtitled, "十一", "十二")
    seehear.transcript_edit("correct", subtitled, "一", "两", at=11)
    assert cues_of(subtitled) == ["十二比八，二十一比九", "两个地球在动一样"]


def test_a_range_goes_to_another_speaker_and_stays_theirs_with_another_model(meeting, transcribed):
    start, end = transcribed[1][2][:2]
    seehear.transcript_edit("name", meeting, "S2", "Bea")
    edit = cli_json("transcript", "assign", meeting, "bea", "--start", start - 0.3, "--end", end + 0.3)["edits"][-1]
    assert (edit["kind"], edit["new"], edit["count"]) == ("assignment", "Bea", 1)
    for options in ({}, {"model": "tiny"}):
        first, *others = speakers_of(meeting, **options)
        assert (first, set(others)) == ("S1", {"Bea"})
    seehear.transcript_edit("undo", meeting)
    assert speakers_of(meeting) == ["S1", "Bea", "S1", "Bea"]


def test_a_part_of_a_line_goes_to_a_new_person_and_two_speakers_merge(meeting):
    words = seehear.video_read(meeting).data["transcript"]["turns"][0]["words"]
    seehear.transcript_edit("assign", meeting, "Cy", end=words[1]["end"])
    seehear.transcript_edit("name", meeting, "cy", "Cyd")
    assert turns_of(meeting)[0] == ("Cyd", "Good morning")
    assert speakers_of(meeting)[1:] == ["S1", "S2", "S1", "S2"]

    seehear.transcript_edit("assign", meeting, "S1", old="S2")
    assert set(speakers_of(meeting)) == {"Cyd", "S1"}
    assert all(edit["count"] for edit in seehear.transcript_edit("list", meeting).data["edits"])
    fail("unknown_speaker", "assign", meeting, "S7", start=0)
    fail("no_speech", "assign", meeting, "S1", start=600)
    fail("missing_argument", "assign", meeting, "S1")


def test_undone_edits_come_back_in_their_places(subtitled):
    seehear.transcript_edit("correct", subtitled, "ball", "bell")
    seehear.transcript_edit("correct", subtitled, "bell", "bus")
    seehear.transcript_edit("undo", subtitled)
    seehear.transcript_edit("undo", subtitled)
    assert cues_of(subtitled)[1] == "So is catching a ball."

    assert seehear.transcript_edit("redo", subtitled).text == 'Edit 1, correction: "ball" -> "bell", in 1 place'
    assert [edit["id"] for edit in seehear.transcript_edit("redo", subtitled, id=2).data["edits"]] == [1, 2]
    assert cues_of(subtitled)[1] == "So is catching a bus."
    assert "has no undone edits" in fail("unknown_edit", "redo", subtitled)


def test_a_damaged_edit_spoils_no_other(subtitled):
    seehear.transcript_edit("correct", subtitled, "hard", "easy")
    seehear.transcript_edit("correct", subtitled, "ball", "bell")
    with connect() as database:
        database.execute("UPDATE edits SET edit = '{' WHERE id = 1")
    assert cues_of(subtitled) == ["Catching is hard.", "So is catching a bell."]


def test_every_change_gives_a_new_revision_and_forgetting_leaves_no_word(subtitled, home):
    key = media_key(subtitled)
    revisions = [edit_revisions().get(key)]
    for arguments in (("correct", subtitled, "ball", "bell"), ("correct", subtitled, "hard", "Zanzibar")):
        seehear.transcript_edit(*arguments)
        revisions.append(edit_revisions()[key])
    seehear.transcript_edit("undo", subtitled, id=1)
    assert len({*revisions, edit_revisions()[key]}) == 4
    forget_edits([key])
    assert not any(b"Zanzibar" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.anyio
@pytest.mark.slow
async def test_a_long_list_of_edits_is_paged_for_an_agent(subtitled, configure):
    configure(max_text_chars=2000)
    words = ["ball", *(f"{'long' * 20}{number}" for number in range(15))]
    for old, new in pairwise(words):
        seehear.transcript_edit("correct", subtitled, old, new)
    async with mcp_client() as client:
        first = text_of(await client.call_tool("transcript_edit", {"action": "list", "path": str(subtitled)}))
        offset = first.count("Edit ")
        arguments = {"action": "list", "path": str(subtitled), "offset": offset}
        second = text_of(await client.call_tool("transcript_edit", arguments))
    assert len(first) <= 2000
    assert first.endswith(f"offset={offset})")
    assert second.startswith(f"Edit {offset + 1},")
