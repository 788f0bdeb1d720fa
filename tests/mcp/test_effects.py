"""What each tool tells hosts that it may do, held against what it does when it is called in every way."""

import itertools
from contextlib import suppress
from pathlib import Path

import pytest

import seehear
from seehear.context import Call, Caller, calling
from seehear.models import speech_model
from seehear.operations import all_tools
from seehear.search.library import known_media
from seehear.settings import load_settings
from seehear.speech.edits import count_edits
from tests.support.exports import write_sidecar
from tests.support.internet import FILES, loopback_internet
from tests.support.logs import dsh_log, dsh_prompt
from tests.support.media import make_video

PLACES = ("path", "paths", "recording", "video_url", "manifest", "image")
SKILL = "---\nname: tidy\ndescription: Tidy the folder.\n---\n\nSort the files.\n"
OTHERS = {
    **dict.fromkeys(("output", "out"), "saved.md"),
    **dict.fromkeys(("query", "question", "old"), "gate"),
    **{"id": "session-1", "content": SKILL, "host": "dsh", "overwrite": True, "at": 0.5, "new": "door"},
}
# These see the screen, hear the room or fetch gigabytes. They claim only to destroy nothing.
NOT_RUN = ("screen_capture", "screen_record", "screen_watch", "live_listen", "video_reader_setup")


def call_every_way(tool, project, places):
    for (action, operation), place in itertools.product(tool.operations.items(), places):
        values = OTHERS | dict.fromkeys(PLACES, place) | {"paths": [place], "image": None}
        arguments = {each.name: values.get(each.name) for each in operation.parameters if each.over_mcp}
        with calling(Call(Caller("mcp", str(project)))), suppress(seehear.SeehearError):
            tool.run(arguments | ({"action": action} if action else {}))


def list_belongings(home, project):
    """The user's files, their hosts' files, their edits, and what they share with every agent."""
    files = {path: path.read_bytes() for root in (project, home.parent) for path in root.rglob("*") if path.is_file()}
    shared = {medium.location: None for medium in known_media() if medium.added_by == "indexed"}
    return {path: content for path, content in files.items() if home not in path.parents} | shared | count_edits()


def test_the_hints_are_true_of_every_tool(home, tmp_path, configure):
    (project := tmp_path / "project").mkdir()
    video = make_video(project / "talk.mp4", seconds=1, size=(160, 120))
    write_sidecar(video, (0, 1, "The gate opens at nine."))
    dsh_log("session-1", dsh_prompt("Open the gate"), cwd=str(project))
    seehear.skill_install(SKILL + "At first.\n", "dsh")
    configure(search_site="bilibili", vision_base_url=f"{FILES}/v1", vision_model="any", allow_uploads=True)
    tools = {name: tool for name, tool in all_tools().items() if tool.is_offered(load_settings())}
    writers, destroyers, callers = set(), set(), set()
    with loopback_internet(tmp_path) as internet:
        # Indexing comes last, or it would hide that of a search.
        for name in sorted(tools.keys() - NOT_RUN, key=lambda name: name == "video_index"):
            Path(project, "saved.md").unlink(missing_ok=True)
            if name == "video_export":
                seehear.video_export(video, project / "saved.md", words="speech")
            before = list_belongings(home, project)
            internet.requests.clear()
            call_every_way(tools[name], project, [str(video), f"{FILES}/{name}.mp4"])
            after = list_belongings(home, project)
            writers |= {name} if after != before else set()
            destroyers |= {name} if not before.items() <= after.items() else set()
            callers |= {name} if internet.requests else set()

    assert writers >= {"session_replay", "transcript_edit", "video_index"}
    assert destroyers >= {"skill_install", "video_export"}
    assert not {name for name in (*writers, *tools.keys() & NOT_RUN) if tools[name].effects.read_only}
    assert all(tools[name].effects.destructive for name in destroyers)
    assert callers >= {"video_read", "skill_draft", "video_search"}
    assert all(tools[name].effects.open_world for name in (*callers, *tools.keys() & NOT_RUN))


@pytest.mark.parametrize("name", ["anyone/any-words-here", "."])
def test_an_agent_names_only_a_model_of_the_catalogue_or_the_settings(name, configure):
    with calling(Call(Caller("mcp"))):
        assert speech_model("openai/whisper-medium").local_name == "whisper-medium"
        with pytest.raises(seehear.SeehearError, match="Only the user can choose another"):
            speech_model(name)
    configure(asr_model=name)
    with calling(Call(Caller("mcp"))):
        chosen = speech_model(name)
    assert chosen == speech_model(name)
