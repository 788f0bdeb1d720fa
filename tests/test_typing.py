"""What a user's type checker makes of the package."""

import re

from tests.support.shared import need_package

PROGRAM = """\
import seehear

first: float = seehear.video_read("a.mp4").data["frames"][0]["time"]
path: str = seehear.screen_record("stop").data["path"]
title: str = seehear.session_replay("list", host="codex").data["sessions"][0]["title"]
seehear.video_read("a.mp4").data["frame"]
seehear.screen_record("begin")
seehear.screen_watch("stop", until_text="FAILED")
"""


def test_a_wrong_key_action_or_argument_is_found_before_it_runs(tmp_path):
    mypy = need_package("mypy.api")
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)

    report, _, _ = mypy.run([str(program)])

    assert {int(line) for line in re.findall(r"program.py:(\d+): error", report)} == {6, 7, 8}, report
