"""From a real terminal to a skill that real dsh offers."""

import json
import subprocess

import numpy as np
import pytest
from markdown_it import MarkdownIt

import seehear
from tests.support.display import await_rest, virtual_display
from tests.support.dsh import running_dsh, scripted_model
from tests.support.interfaces import wait_for
from tests.support.sound_server import MOUTH, RATE, sound_server
from tests.support.speech import RATE as SPEECH_RATE
from tests.support.speech import need_speech_models, spoken

COMMANDS = ["mkdir reports", "cd reports", "echo hello world > notes.txt", "cat notes.txt", "wc -w notes.txt"]


def test_five_actions_give_five_steps_and_a_skill_that_dsh_offers(tmp_path):
    shell = ("env", "-i", "-C", tmp_path, "PATH=/usr/bin:/bin", "PS1=ada@laptop:~$ ", "sh")
    with virtual_display((800, 400)) as display:
        display.xterm("Terminal", command=shell, geometry="60x14+10+10")
        recording = seehear.screen_record(action="start", fps=10, mouse=False).data
        for command in COMMANDS:
            await_rest(recording)
            display.xdotool("type", "--delay", 30, f"{command}\n")
        wait_for((tmp_path / "reports" / "notes.txt").exists)
        await_rest(recording)
        seehear.screen_record(action="stop", id=recording["id"])

    draft = seehear.skill_draft(recording["id"]).data

    assert [step["command"] for step in draft["steps"]] == COMMANDS
    assert [step["output"] for step in draft["steps"]] == ["", "", "", "hello world", "2 notes.txt"]
    name = seehear.skill_install(draft["skill"]).data["name"]
    with scripted_model() as model, running_dsh(tmp_path / "work") as dsh:
        session = dsh.start_session()
        session.run("What can you do?")
        offered = json.dumps(model.requests[-1])
        session.run(f"/{name}")
    assert name in offered
    assert "from a screen recording" in offered
    assert COMMANDS[2] not in offered
    assert any(COMMANDS[2] in prompt for prompt in model.prompts())


TASK = [
    "mkdir -p reports/2027",
    "seq 101 > sales.csv",
    "cp sales.csv reports/2027/q1.csv",
    "wc -l reports/2027/q1.csv",
    "grep 10 sales.csv | sort -r > top_3.txt",
    "cp top_3.txt \\\nreports/top.txt",
    "cat > __init__.py <<EOF\ndef total():\n\n    return 10\nEOF",
]


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


@pytest.mark.parametrize(("place", "colours"), [("+150+40", ()), ("+36+90", ("-rv",)), ("+263+12", ())])
def test_a_skill_from_a_terminal_over_other_text_repeats_the_task(tmp_path, place, colours):
    (recorded := tmp_path / "recorded").mkdir()
    (followed := tmp_path / "followed").mkdir()
    behind = ("sh", "-c", "yes 'Running now in the library and among the recordings of the week' | head -21; cat")
    shell = ("env", "-i", "-C", recorded, "PATH=/usr/bin:/bin", "PS1=ann@laptop:~$ ", "sh")
    with virtual_display((860, 480)) as display:
        display.xterm("Notes", command=behind, geometry="76x22+0+0", font_size=12)
        display.xterm("Terminal", *colours, command=shell, geometry=f"58x17{place}", font_size=11)
        recording = seehear.screen_record(action="start", fps=10, mouse=False).data
        for line in "\n".join(TASK).split("\n"):
            await_rest(recording)
            display.xdotool("type", "--delay", 20, f"{line}\n")
        wait_for((recorded / "__init__.py").exists)
        await_rest(recording)
        seehear.screen_record(action="stop", id=recording["id"])

    draft = seehear.skill_draft(recording["id"]).data

    assert [step["command"] for step in draft["steps"]] == TASK
    for block in MarkdownIt().parse(draft["skill"]):
        if block.info == "sh":
            subprocess.run(["sh", "-c", block.content], cwd=followed, check=True, stdout=subprocess.DEVNULL)
    assert contents(followed) == contents(recorded)


def test_what_is_said_into_the_microphone_stands_beside_its_step(tmp_path, configure):
    need_speech_models()
    configure(screen_audio_enabled=True, language="en")
    shell = ("env", "-i", "-C", tmp_path, "PATH=/usr/bin:/bin", "PS1=ada@laptop:~$ ", "sh")
    script = {"mkdir reports": "First we make a new folder.", "echo ready": "Then we print a short message."}
    with virtual_display((640, 200)) as display, sound_server() as sound:
        display.xterm("Terminal", command=shell, geometry="50x6+10+10")
        recording = seehear.screen_record("start", fps=10, mouse=False, audio="both").data
        for command, words in script.items():
            samples = spoken(words) / 2**15
            positions = np.arange(0, len(samples), SPEECH_RATE / RATE)
            sound.play(MOUTH, np.interp(positions, np.arange(len(samples)), samples)).wait()
            display.xdotool("type", "--delay", 30, f"{command}\n")
            await_rest(recording)
        seehear.screen_record("stop", recording["id"])

    first, second = seehear.skill_draft(recording["id"]).data["steps"]

    assert (first["command"], first["narration"].count("folder")) == ("mkdir reports", 1)
    assert (second["command"], second["narration"].count("message")) == ("echo ready", 1)
