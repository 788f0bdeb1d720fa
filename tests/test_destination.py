import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.destination import Destination
from tests.support.exports import write_sidecar
from tests.support.interfaces import mcp_client, text_of
from tests.support.logs import dsh_log, dsh_prompt
from tests.support.media import make_audio, make_video

SKILL = "---\nname: tidy\ndescription: Tidy the folder.\n---\n\nSort the files.\n"
DRAFTING = """
import sys, pathlib
from seehear.destination import Destination
with Destination(pathlib.Path(sys.argv[1])).drafting() as draft:
    draft.write_text("half")
    print(draft, flush=True)
    input()
"""


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    return folder


@pytest.fixture
def talk(project):
    audio = make_audio(project / "talk.wav", seconds=3)
    write_sidecar(audio, (0.5, 2, "Always run the command."))
    return audio


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def as_agent(folder):
    return calling(Call(Caller("mcp", str(folder))))


def refusal(function, *args, **options):
    with pytest.raises(SeehearError) as caught:
        function(*args, **options)
    return caught.value.code


@pytest.mark.anyio
async def test_an_agent_replaces_only_an_unchanged_export(talk, project):
    (project / "package.json").write_text("{}")
    async with mcp_client(cwd=project) as client:

        async def export(output):
            arguments = {"path": talk.name, "output": output, "overwrite": True, "words": "subtitles"}
            return text_of(await client.call_tool("video_export", arguments))

        assert "as seehear wrote it" in await export("package.json")
        assert "as seehear wrote it" in await export("talk.srt")
        assert "settings or instructions" in await export("CLAUDE.md")
        assert "Saved" in await export("words.txt")
        assert "Saved" in await export("words.txt")
        (project / "words.txt").write_text("revised")
        assert "as seehear wrote it" in await export("words.txt")
    assert [(project / name).read_text() for name in ("package.json", "words.txt")] == ["{}", "revised"]
    assert names_in(project) == ["package.json", "talk.srt", "talk.wav", "words.txt"]


@pytest.mark.parametrize(
    "name",
    [
        *("CLAUDE.md", "docs/agents.MD", "../other/GEMINI.md", "CLAUDE.local.md", "x/SKILL.md", "AGENTS.md:x.md"),
        *(".mcp.json", "opencode.json", ".cursor/rules/a.md", "../other/.claude/commands/a.md", "a.instructions.md"),
        *("{CLAUDE_CONFIG_DIR}/settings.json", "{DSH_HOME}/skills/a.md", "{SEEHEAR_HOME}/notices/a.json"),
    ],
)
def test_only_the_user_saves_what_a_host_reads(name, project):
    destination = Destination(project / name.format(**os.environ))
    with as_agent(project):
        assert refusal(destination.save, b"words") == "permission_denied"
    assert not destination.path.exists()
    destination.check()


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_link_in_either_direction_does_not_get_round_the_rule(project, tmp_path):
    claude = Path(os.environ["CLAUDE_CONFIG_DIR"])
    for folder in (claude, project / ".claude", tmp_path / "dotfiles", project / "rules"):
        folder.mkdir()
    (project / "in").symlink_to(claude)
    (project / "plain.md").symlink_to("AGENTS.md")
    (project / "CLAUDE.md").symlink_to("guide.md")
    (project / ".claude" / "rules").symlink_to(project / "rules")
    (claude / "commands").symlink_to(tmp_path / "dotfiles")
    with as_agent(project):
        for name in ("in/a.md", "plain.md", "guide.md", "rules/a.md", "../dotfiles/a.md"):
            assert refusal(Destination(project / name, overwrite=True).save, b"words") == "permission_denied"


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_the_pictures_of_notes_follow_the_rule_too(project):
    (claude := Path(os.environ["CLAUDE_CONFIG_DIR"])).mkdir()
    (project / "notes_files").symlink_to(claude)
    video = make_video(project / "a.mp4", seconds=1)
    with as_agent(project):
        assert refusal(seehear.video_export, video, "notes.md") == "permission_denied"
    assert (names_in(claude), names_in(project)) == ([], ["a.mp4", "notes_files"])


def test_an_agent_saves_in_a_work_tree_that_its_host_keeps():
    (tree := Path(os.environ["CODEX_HOME"], ".worktrees", "shop")).mkdir(parents=True)
    with as_agent(tree):
        Destination(tree / "docs" / "talk.md").save(b"words")
        assert refusal(Destination(tree.parent / "talk.md").check) == "permission_denied"
    assert (tree / "docs" / "talk.md").read_bytes() == b"words"


def test_an_agent_exports_a_conversation_only_under_a_fitting_name(project):
    dsh_log("session-1", dsh_prompt("Agents"), cwd=str(project))
    (project / "mine.md").write_text("mine")
    with as_agent(project):
        assert refusal(seehear.session_replay, "export", "session-1", out="hooks/new.sh") == "bad_format"
        assert refusal(seehear.session_replay, "export", "session-1", format="html", out="a.md") == "bad_format"
        assert refusal(seehear.session_replay, "export", "session-1", out="CLAUDE.md") == "permission_denied"
        with pytest.raises(SeehearError, match=r"Name another file\.$"):
            seehear.session_replay("export", "session-1", out="mine.md")
        seehear.session_replay("export", "session-1", format="md")
    assert names_in(project) == ["agents-conversation.md", "mine.md"]


def test_an_agent_replaces_only_a_skill_that_is_as_it_was_installed(project):
    with as_agent(project):
        seehear.skill_install(SKILL, "claude")
        path = Path(seehear.skill_install(SKILL + "Twice.\n", "claude", overwrite=True).data["path"])
        path.write_text(SKILL + "By hand.\n")
        assert refusal(seehear.skill_install, SKILL, "claude", overwrite=True) == "file_exists"
    assert path.read_text().endswith("By hand.\n")


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes")
def test_a_replaced_file_keeps_its_mode(talk, project):
    (project / "words.txt").touch(mode=0o600)
    seehear.video_export(talk, project / "words.txt", overwrite=True, words="subtitles")
    assert stat.S_IMODE((project / "words.txt").stat().st_mode) == 0o600


def test_the_next_export_sweeps_a_draft_once_its_process_is_dead(project):
    command = [sys.executable, "-c", DRAFTING, project / "long.wav"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        draft = Path(process.stdout.readline().strip())
        Destination(project / "a.txt").save(b"a")
        assert draft.read_text() == "half"
        process.kill()
    Destination(project / "b.txt").save(b"b")
    assert names_in(project) == ["a.txt", "b.txt"]
