"""Drafts from a painted terminal, whose every frame is known."""

import json
import os
import re
from functools import cache
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.skills.document import parse_skill
from tests.support.dsh import Say, scripted_model
from tests.support.internet import loopback_internet
from tests.support.library import write_subtitles
from tests.support.media import make_video
from tests.support.vision import MODEL, VisionServer, answer, refusal

PROMPT = "ada@laptop:~$ "
SESSION = [
    (0, (PROMPT,)),
    (2, (f"{PROMPT}tar xf",)),
    (4, (f"{PROMPT}tar xf site.tar", PROMPT)),
    (8, (f"{PROMPT}tar xf site.tar", f"{PROMPT}make deploy", "Building pages")),
    (10, (f"{PROMPT}tar xf site.tar", f"{PROMPT}make deploy", "Building pages", "password: swordfish", PROMPT)),
]
REFINED = "---\nname: deploy-site\ndescription: Use when: the site changed\n---\n\n1. Run `make deploy`.\n"


@cache
def terminal(lines):
    image = Image.new("RGB", (640, 240), "white")
    ImageDraw.Draw(image).multiline_text((10, 10), "\n".join(lines), "black", ImageFont.load_default(26), spacing=14)
    return image


def screen_at(time):
    return terminal([lines for start, lines in SESSION if start <= time][-1])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("recorded")


@pytest.fixture(scope="module")
def video(folder):
    write_subtitles(folder / "Deploy the site.srt", [(0.5, 1.8, "First unpack it."), (6.5, 7.8, "Now we ship it.")])
    return make_video(folder / "Deploy the site.mp4", seconds=12, fps=5, draw=screen_at)


@pytest.fixture(autouse=True)
def _screens_are_read_once(home, folder, configure):
    configure(home=folder / "home")


@pytest.fixture
def vision(tmp_path, configure):
    with loopback_internet(tmp_path) as internet:
        internet.files["/v1/chat/completions"] = server = VisionServer()
        configure(vision_base_url=f"{internet.address}/v1", vision_model=MODEL)
        yield server


def test_slow_typing_and_slow_output_are_one_step_each_with_their_narration(video):
    steps = seehear.skill_draft(video).data["steps"]

    assert [(step["command"], step["narration"]) for step in steps] == [
        ("tar xf site.tar", "First unpack it."),
        ("make deploy", "Now we ship it."),
    ]
    assert 4 <= steps[0]["time"] < 8 < 10 <= steps[1]["time"]
    assert steps[1]["box"][1] > 30
    assert all(Path(step["path"]).is_file() for step in steps)


def test_the_draft_is_a_valid_skill_that_says_what_it_is(video):
    result = seehear.skill_draft(video)

    skill = parse_skill(result.data["skill"])
    assert skill.name == "deploy-the-site"
    assert re.findall("^## (.*)", skill.text, re.M) == ["When to use it", "Inputs", "Steps", "How to check the result"]
    assert "- `site.tar` (step 1)" in skill.text
    assert "draft made from the screen's text" in skill.text
    assert "paste it into any agent" in result.text


def test_a_secret_on_screen_is_hidden_and_counted_and_its_frame_held_back(video):
    result = seehear.skill_draft(video)

    assert "swordfish" not in result.text + json.dumps(result.data)
    assert (result.data["redactions"], len(result.images)) == (1, 1)


def test_over_mcp_pages_fit_and_hold_the_whole_draft_once(video, configure):
    configure(max_text_chars=2000, max_result_tokens=900)
    pages, cursor = [], [""]
    while cursor:
        with calling(Call(Caller("mcp"))):
            pages.append(seehear.skill_draft(video, cursor=cursor[0]).text)
        cursor = re.findall(r'cursor="(.+?)"', pages[-1])

    assert len(pages) > 1
    assert max(map(len, pages)) <= 2000
    assert ["".join(pages).count(part) for part in ("Step 1 at", "Step 2 at", "## Inputs", "## How to")] == [1] * 4
    assert "skill_install" in pages[-1]


def test_a_saved_draft_replaces_no_file(video, tmp_path):
    draft = seehear.skill_draft(video, output=tmp_path).data["skill"]
    assert (tmp_path / "SKILL.md").read_text(encoding="utf-8") == draft

    with pytest.raises(SeehearError, match="may hold edits"):
        seehear.skill_draft(video, output=tmp_path)


def test_a_recording_of_dshs_plugin_is_read_from_its_frames():
    folder = Path(os.environ["DSH_HOME"], "recordings", "abc123")
    (folder / "frames").mkdir(parents=True)
    (folder / "metadata.json").write_text(json.dumps({"title": "Unpack"}))
    for number, time in enumerate([0, 0, 4, 4]):
        screen_at(time).save(folder / "frames" / f"frame-{number:04}.png")

    draft = seehear.skill_draft("abc123").data

    assert [step["command"] for step in draft["steps"]] == ["tar xf site.tar"]
    assert parse_skill(draft["skill"]).name == "unpack"


def test_a_still_screen_has_no_steps(video):
    assert seehear.skill_draft(video, end=1.5).text.startswith("Nothing changes on screen")


def test_what_is_no_recording_is_named(tmp_path):
    with pytest.raises(SeehearError, match="No recording has the id"):
        seehear.skill_draft("rec-0000")
    with pytest.raises(SeehearError, match="holds neither"):
        seehear.skill_draft(tmp_path)


def test_the_vision_endpoint_rewrites_the_draft_and_sees_no_secret(video, vision):
    vision.rule = lambda _: answer(f"Here you are:\n```markdown\n{REFINED}```")

    draft = seehear.skill_draft(video).data

    [asked] = vision.received
    assert (draft["skill"], len(asked.images)) == (parse_skill(REFINED).text, 1)
    assert "make deploy" in asked.text
    assert "swordfish" not in asked.text


@pytest.mark.parametrize("reply", [answer("I cannot help."), refusal(400, "No.")])
def test_the_draft_stays_when_the_endpoint_gives_no_skill(video, vision, reply):
    vision.rule = lambda _: reply

    draft = seehear.skill_draft(video).data

    assert (draft["status"], [entry["part"] for entry in draft["missing"]]) == ("partial", ["refinement"])
    assert parse_skill(draft["skill"]).name == "deploy-the-site"


def test_real_dsh_rewrites_the_draft(video):
    with scripted_model() as model:
        model.will(Say(REFINED))
        draft = seehear.skill_draft(video, with_="dsh").data

    assert (draft["refined_by"], draft["skill"]) == ("dsh", parse_skill(REFINED).text)
    assert any("tar xf site.tar" in prompt for prompt in model.prompts())


def test_a_draft_says_where_a_command_is_missing(tmp_path):
    screens = [(PROMPT,), ("Removed three files", PROMPT)]
    video = make_video(tmp_path / "a.mp4", seconds=4, fps=5, draw=lambda time: terminal(screens[time >= 2]))

    draft = seehear.skill_draft(video).data

    assert (draft["status"], [entry["part"] for entry in draft["missing"]]) == ("partial", ["commands"])
    assert "Something may be missing here" in draft["skill"]
