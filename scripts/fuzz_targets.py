"""The parsers that `scripts.fuzz` tries, each with sound inputs to start from."""

import json
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.doctor.agents import check_agent
from seehear.errors import SeehearError
from seehear.frames.regions import parse_box
from seehear.hosts.catalogue import HOSTS
from seehear.hosts.connections import connect_host, disconnect_host
from seehear.media.sidecars import SidecarIndex
from seehear.media.structure.parts import find_layout
from seehear.media.subtitles import parse_cue_sheet
from seehear.operations.paging import parse_cursor
from seehear.regions import parse_region
from seehear.replay.arguments import find_diffs, split_arguments
from seehear.replay.pack_store import import_pack
from seehear.replay.search import TextQuery
from seehear.settings import load_settings, load_usable_settings, save_settings
from seehear.settings.folders import settings_path
from seehear.skills.document import parse_skill
from seehear.text.redaction import redact
from seehear.timecode import clock, parse_time
from tests.hosts.test_connect import USERS_FILES
from tests.media import test_subtitles
from tests.replay.test_packs import PLUGIN_PACK
from tests.support.logs import jsonl, saved
from tests.support.media import make_audio, make_video
from tests.support.mutations import ODD_TEXTS, mutate_json, mutate_text
from tests.support.planted_secrets import as_tool_arguments, plant_secrets
from tests.support.sample_logs import SAMPLE_LOGS, use_log

# Long enough for quadratic time to pass the limit, and short enough for linear time to stay well under it.
_STRETCHED_BYTES = 100_000


@dataclass(frozen=True)
class FuzzTarget:
    """A parser, and the inputs that are damaged for it. Those that are JSON are also damaged value by value."""

    parse: Callable[[bytes], object]
    samples: Sequence[bytes]

    def make_input(self, generator: random.Random) -> bytes:
        content = generator.choice(self.samples)
        if generator.random() < 0.6 and content.startswith(b'{"') and content.endswith(b"\n"):
            return bytes(jsonl(mutate_json(generator, [json.loads(line) for line in content.splitlines()])))
        content = mutate_text(generator, content)
        if generator.random() < 0.05:
            start = generator.randint(0, len(content))
            unit = content[start : start + generator.choice([0, 1, 2, 5, 20, 100])]
            unit = unit or generator.choice(ODD_TEXTS[1:]).encode()
            content = content[:start] + unit * (_STRETCHED_BYTES // len(unit)) + content[start:]
        return content


def for_text(parse: Callable[[str], object], *samples: str) -> FuzzTarget:
    return FuzzTarget(lambda raw: parse(raw.decode(errors="replace")), [sample.encode() for sample in samples])


def build_logs(folder: Path) -> FuzzTarget:
    def parse(content: bytes) -> None:
        from_log, from_pack = use_log(saved(folder / "log.jsonl", content), folder)
        assert from_log == from_pack, "a pack would rerun other prompts than its log"

    return FuzzTarget(parse, [jsonl(rows) for rows in SAMPLE_LOGS.values()])


def build_packs(folder: Path) -> FuzzTarget:
    def parse(content: bytes) -> None:
        stored = import_pack(saved(folder / "pack.json", content))[0].summary.path
        use_log(stored.replace(folder / "stored.json"), folder)

    return FuzzTarget(parse, [jsonl([PLUGIN_PACK])])


def build_redaction(_folder: Path) -> FuzzTarget:
    def parse(text: str) -> None:
        assert redact(redact(text).text).count == 0, "redacting again changes the text"

    cases = list(plant_secrets(random.Random(0)))
    return for_text(parse, *(as_tool_arguments(case.text, depth) for case in cases for depth in range(3)))


def build_arguments(_folder: Path) -> FuzzTarget:
    edit = json.dumps({"file_path": "a", "edits": [{"old_string": "a\nb", "new_string": "a\nc"}], "content": "x"})
    patch = "*** Begin Patch\n*** Update File: a\n@@\n-a\n+b\n*** End Patch"
    return for_text(lambda text: find_diffs(split_arguments(text)), edit + "\n", patch)


def build_subtitles(_folder: Path) -> FuzzTarget:
    srt = "1\n00:00:01,000 --> 00:00:02,000\n<u>One</u> two\n\n2\n00:00:02,000 --> 00:00:03,000\nOne <u>two</u>\n"
    samples = (getattr(test_subtitles, name) for name in ("ROLLING", "ASS", "SBV", "TTML", "JSON3"))
    return for_text(parse_cue_sheet, srt, *samples, test_subtitles.JSON3 + "\n")


def build_containers(folder: Path) -> FuzzTarget:
    def parse(content: bytes) -> None:
        parts = find_layout(saved(folder / "medium", content or b"\0")).parts
        assert parts, "no part was found"
        assert all(first.end <= second.start for first, second in pairwise(parts)), "the parts overlap"

    videos = ("ts", "mpg", "mp4", "mkv", "webm", "flv", "avi")
    paths = [make_video(folder / f"a.{suffix}", seconds=0.4, fps=25, size=(64, 48)) for suffix in videos]
    paths += [make_audio(folder / f"a.{suffix}", seconds=0.2) for suffix in ("wav", "flac", "ogg", "mp3")]
    return FuzzTarget(parse, [path.read_bytes() * copies for path in paths for copies in (1, 2)])


def build_sidecars(folder: Path) -> FuzzTarget:
    def parse(text: str) -> None:
        names = [name[:255] for name in text.replace("/", "").split("\n")[:50] if name.strip(".")]
        index = SidecarIndex(folder, names)
        for name in names:
            index.find(folder / name)

    return for_text(
        parse, "Talk [a1].mp4\ntalk [a1].zh-Hans.forced.SRT\nGMT1_Recording_640x360.mp4\nGMT1_Recording.vtt"
    )


def build_settings(_folder: Path) -> FuzzTarget:
    def parse(content: bytes) -> None:
        saved(settings_path(), content)
        load_usable_settings()
        load_settings()
        save_settings({"replay_scope": "all"})

    sample = (
        "# 设置\nasr_model = \"base\"\ncolumns = 3\nscreen_fps = 2.5\nvision_base_url = 'http://a:b@localhost/v1'\n"
    )
    return FuzzTarget(parse, [sample.encode(), sample.encode("utf-16"), sample.encode("gbk")])


def build_host_configs(folder: Path) -> FuzzTarget:
    def parse(content: bytes) -> None:
        for name in ("dsh", "claude", "codex", "hermes"):
            path = saved(folder / "configs" / name, content)
            host = replace(HOSTS[name], config_path=path.absolute)
            check_agent(name, host)
            with tolerate(SeehearError):
                connect_host(host)
                disconnect_host(host)
        shutil.rmtree(folder / "configs")

    entries = (HOSTS[name].syntax.with_entry(text, HOSTS[name].entry()) for name, text in USERS_FILES.items())
    return FuzzTarget(parse, [text.encode() for text in (*USERS_FILES.values(), *entries)])


TARGETS: dict[str, Callable[[Path], FuzzTarget]] = {
    "logs": build_logs,
    "packs": build_packs,
    "redaction": build_redaction,
    "arguments": build_arguments,
    "queries": lambda _: for_text(lambda text: TextQuery(text[:2000]).find(text), 'git -m "fix login" “计划” Ｄone'),
    "subtitles": build_subtitles,
    "containers": build_containers,
    "sidecars": build_sidecars,
    "timecodes": lambda _: for_text(lambda text: clock(parse_time(text)), "90", "1:30", "00:01:30.5", "1h2m30.5s"),
    "regions": lambda _: for_text(parse_region, "full", "monitor:2", "(0, -5, 640, 360)", "window:Build [id 7.8]"),
    "boxes": lambda _: for_text(lambda text: parse_box(text, "crop"), "100,50,640.5,360"),
    "cursors": lambda _: for_text(parse_cursor, "f-3.s12-400.t-0"),
    "settings": build_settings,
    "skills": lambda _: for_text(parse_skill, "---\nname: a-b\ndescription: Use when: x\ntags: [a]\n---\n\n1. Run.\n"),
    "hosts": build_host_configs,
}
