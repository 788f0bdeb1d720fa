"""The manual's examples print what it shows, with the default settings.

In a `console` block, each `$ seehear` command stands above its output. A `python` block's output is the `text` block
that follows it, if one does. Commands that cannot run here are marked `sh`, and are only parsed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from contextlib import nullcontext
from itertools import pairwise

import pytest

from seehear.cli.app import build_app
from seehear.models import EMBEDDING
from seehear.models.catalogue import RERANKER
from seehear.settings import Settings
from seehear.timecode import parse_time
from tests.docs.pages import PAGES, blocks_of, for_each, tokens_of
from tests.support.display import virtual_display
from tests.support.shared import PROJECT, need_models
from tests.support.speech import need_speech_models

TIME = r"\d+:\d\d(?:\.\d+)?"


def examples_of(page):
    """Yield each example's command line, with the output that is shown for it."""
    for block, following in pairwise([*tokens_of(page), None]):
        if block.info == "python":
            yield (
                [sys.executable, "-c", block.content],
                following.content if following and following.info == "text" else "",
            )
        elif block.info == "console":
            for command, shown in re.findall(r"(?m)^\$ (seehear .*)\n((?:(?!\$ ).*\n)*)", block.content):
                yield shlex.split(command, comments=True), shown


def matches(shown, printed):
    """`...` stands for any text. A time may be a second off, since words' times differ a little between processors."""
    pieces = (f"({TIME})".join(map(re.escape, re.split(TIME, piece))) for piece in shown.strip().split("..."))
    found = re.fullmatch(".*".join(pieces), printed.strip(), re.DOTALL)
    times = zip(re.findall(TIME, shown), found.groups(), strict=True) if found else ()
    return bool(found) and all(abs(parse_time(one) - parse_time(other)) <= 1 for one, other in times)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [("a\n0:23.9 Yes.", True), ("a\n0:26 Yes.", False), ("a\n0:24 No.", False), ("a\n0:24 Yes. No.", False)],
)
def test_shown_output_allows_only_for_its_ellipses_and_a_second(printed, expected):
    assert matches("...\n0:24 Yes.\n", printed) is expected


@for_each([page for page in PAGES if any(examples_of(page))])
def test_a_pages_examples_print_what_it_shows_from_an_empty_home(page, tmp_path, monkeypatch):
    need_speech_models()
    need_models(EMBEDDING, RERANKER)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    shutil.copytree(PROJECT / "demo", tmp_path / "demo", ignore=shutil.ignore_patterns("__pycache__"))
    with virtual_display() if page.name == "screen.md" else nullcontext():
        for command, shown in examples_of(page):
            done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, encoding="utf-8", check=False)
            report = f"{shlex.join(command)}\n{done.stdout}\n{done.stderr}"
            assert done.returncode == 0, report
            assert matches(shown, done.stdout), report


def test_the_commands_that_are_not_run_have_real_words_flags_and_settings():
    lines = [line for page in PAGES for block in blocks_of(page, "sh") for line in block.content.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("seehear ")]
    assert commands
    app = build_app()
    for words in commands:
        app.parse_args(words, print_error=False, exit_on_error=False)
        assert words[:2] != ["config", "set"] or words[2] in Settings.model_fields, words
