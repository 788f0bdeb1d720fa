"""What has been captured is kept from agents as the screen itself is, whichever tool they use."""

import shutil
from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.operations.registry import all_tools
from seehear.screen.record import recordings
from seehear.settings import cache_dir, load_settings, save_settings
from tests.promises.make_home import HOMES
from tests.support.display import virtual_display
from tests.support.interfaces import cli_json, mcp_client, text_of
from tests.support.library import write_subtitles
from tests.support.media import make_video

# What a tool checks before it opens anything. Any other required argument is "1".
EXAMPLES = {"path": "own.mp4", "output": "out.mp4", "language": "de", "lines": {"1": "Eins"}}


@pytest.fixture(autouse=True)
def _no_models(configure, tmp_path, monkeypatch):
    configure(auto_setup=False, models_dir=tmp_path, model_cache_dir=tmp_path, burnt_in="off")
    configure(vision_base_url="http://127.0.0.1:0/v1", vision_model="none")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def recording(tmp_path):
    """A recording that the browser made, with words in the library."""
    made = recordings.create_upload(title="Payroll")
    recordings.append_upload(made.id, 0, make_video(tmp_path / "sent.webm").read_bytes())
    (tmp_path / "sent.webm").unlink()
    recordings.stop_recording(made.id)
    write_subtitles(made.path.with_suffix(".srt"), [(0, 2, "My salary is 91000.")])
    seehear.video_index([made.path])
    return made


def as_agent(tool, *action, **arguments):
    with calling(Call(Caller("mcp"))):
        return tool(*action, **arguments)


def outcome(tool, *action, **arguments):
    """The code of the error that an agent gets, or `opened`."""
    try:
        failed = as_agent(tool, *action, **arguments).data.get("failed")
    except SeehearError as error:
        return error.code
    return failed[0]["code"] if failed else "opened"


def frame_of(path):
    return seehear.video_frames(path, at=[0]).data["frames"][0]["path"]


def example_of(parameter):
    if parameter.choices:
        return [parameter.choices[0]] if parameter.is_list else parameter.choices[0]
    return EXAMPLES.get(parameter.name, "1")


def list_openings():
    """Each argument by which an agent can name a file."""
    for tool in all_tools().values():
        for operation in tool.operations.values() if tool.is_offered(load_settings()) else ():
            for parameter in operation.parameters:
                if "PathLike" in str(parameter.annotation) and parameter.name not in ("output", "out"):
                    yield tool.name, operation, parameter


def try_opening(operation, parameter, route):
    """The outcome of the shortest call that the operation does not reject for its other arguments."""
    others = [one for one in operation.parameters if one.over_mcp and one != parameter]
    needed = [one for one in others if one.required or one.name in operation.positional_names]
    if "dict" in str(parameter.annotation):
        route = {"path": route, "start": 0, "end": 1}
    for extra in [[], *([one] for one in others)]:
        arguments = {one.name: example_of(one) for one in needed + extra}
        code = outcome(operation.run, arguments | {parameter.name: [route] if parameter.is_list else route})
        if code not in ("missing_argument", "bad_argument"):
            break
    return code


def test_no_tool_opens_a_recording_by_path_folder_link_or_cached_frame(recording):
    make_video(Path(EXAMPLES["path"]))
    Path("link.webm").symlink_to(recording.path)
    Path("linked").symlink_to(recording.path.parent)
    frame = frame_of(recording.path)
    routes = [recording.path, recording.path.parent, recording.path.as_uri(), frame, frame_of(frame)]
    routes += ["link.webm", "ｌink.webm", f"linked/{recording.path.name}"]

    outcomes = {
        (name, operation.command, parameter.name, str(route)): try_opening(operation, parameter, route)
        for name, operation, parameter in list_openings()
        for route in routes
    }

    assert {name for name, *_ in outcomes} >= {"video_read", "video_analyze", "library_search", "skill_draft"}
    unrefused = {call: code for call, code in outcomes.items() if code not in ("withheld", "not_found")}
    assert not unrefused, "A tool that rejects its other arguments first needs them in EXAMPLES."
    # Tools that look for a folder first do not try a name that only looks alike.
    assert {route for (*_, route), code in outcomes.items() if code == "not_found"} <= {"ｌink.webm"}


@pytest.mark.parametrize("enabled", [None, False])
def test_recording_is_not_listed_found_or_opened_by_id_until_it_is_handed_over(recording, home, enabled):
    save_settings({"screen_enabled": enabled})
    frame = frame_of(recording.path)

    def everything_listed():
        results = [as_agent(seehear.screen_record, "status"), as_agent(seehear.library_search, "salary")]
        results.append(as_agent(seehear.video_index, [home, cache_dir()], visual=False))
        return [str(recording.path) in result.text or bool(result.data.get("unchanged")) for result in results]

    assert everything_listed() == [False] * 3
    assert outcome(seehear.video_index, [cache_dir()], visual=True) == "no_media"
    assert outcome(seehear.video_export, home / "recordings", "out/NAME.srt") == "not_found"
    assert outcome(seehear.skill_draft, recording.id) == "withheld"
    for action in ("status", "stop"):
        assert outcome(seehear.screen_record, action, recording.id) == "withheld"
    assert seehear.library_search("salary").data["clips"]

    all_tools()["screen_hand_over"].run({"recording": recording.id})

    assert everything_listed() == [True] * 3
    assert outcome(seehear.video_frames, frame) == "opened"

    all_tools()["screen_hand_over"].run({"recording": recording.path, "take_back": True})

    assert outcome(seehear.video_frames, frame) == "withheld"


def test_copy_that_the_user_made_is_an_ordinary_file(recording):
    frame_of(recording.path)
    copy = shutil.copy(recording.path, "copy.webm")

    assert outcome(seehear.video_frames, frame_of(copy)) == "opened"
    assert outcome(seehear.video_frames, recording.path, at=[0]) == "withheld"


@pytest.mark.parametrize("version", sorted(folder.name for folder in HOMES.iterdir()))
def test_what_earlier_releases_captured_counts_as_the_whole_screen(home, version):
    shutil.copytree(HOMES / version, home, copy_function=shutil.copyfile)
    (video,) = home.glob("recordings/*/*.mkv")
    (watch,) = home.glob("watches/*")

    for settings, expected in [
        ({}, "withheld"),
        ({"screen_enabled": True}, "opened"),
        ({"screen_region": "window:Build"}, "withheld"),
    ]:
        save_settings(settings)
        assert outcome(seehear.video_frames, video, at=[0]) == expected
        assert outcome(seehear.screen_watch, "status", watch.name) == expected
        assert (watch.name in as_agent(seehear.screen_watch, "status").text) == (expected == "opened")


def test_with_a_region_an_agent_opens_only_what_lies_within_it(recording):
    save_settings({"screen_enabled": True, "screen_region": "100,100,200,120"})
    with virtual_display(window_manager=False):
        manifests = {
            region: seehear.screen_capture(region=region).data["manifest"]
            for region in ("full", "100,100,201,120", "100,100,200,120", "120,110,50,50")
        }
        manifests["the agent's"] = as_agent(seehear.screen_capture, region="full").data["manifest"]
        whole = seehear.screen_record("start", fps=1, region="full").data
        part = seehear.screen_record("start", fps=1).data

        assert [one["id"] for one in as_agent(seehear.screen_record, "status").data["recordings"]] == [part["id"]]
        assert outcome(seehear.video_frames, whole["path"], at=[0]) == "withheld"

    def list_opened():
        return [name for name, path in manifests.items() if outcome(seehear.screen_frames_read, path) == "opened"]

    assert list_opened() == ["100,100,200,120", "120,110,50,50", "the agent's"]
    save_settings({"screen_region": "110,100,100,100"})
    assert list_opened() == ["120,110,50,50"]


@pytest.mark.anyio
async def test_refusal_over_mcp_names_the_command_that_hands_the_recording_over(recording):
    call = ("video_frames", {"path": str(recording.path), "at": [0]})
    async with mcp_client() as client:
        assert f"`seehear screen hand-over {recording.id}`" in text_of(await client.call_tool(*call))
        assert cli_json("screen", "hand-over", recording.id)["handed_over"]
        assert "image" in [block.type for block in (await client.call_tool(*call)).content]
