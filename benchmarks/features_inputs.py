"""The inputs of `features`, each in a small size and a large one, made from the corpus."""

import json
import os
import random
import shutil
import subprocess
import sysconfig
import wave
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import zstandard
from PIL import Image

import seehear
from benchmarks.harness import CORPUS, WORK, cold_home
from benchmarks.search import embedding_each_text_once, shuffle_sentences, write_srt
from seehear.media.audio import read_audio, to_mono
from seehear.media.frames import picture_at
from seehear.store.identity import media_key
from seehear.timecode import Span
from tests.support import logs
from tests.support.bilibili import Bilibili, Part
from tests.support.display import virtual_display
from tests.support.internet import loopback_internet
from tests.support.sound_server import sound_server
from tests.support.vision import MODEL, VisionServer

_LECTURE = CORPUS / "lectures/lecture_gis.mp4"
_QUOTE = "That is all for today"
_AGENTS = (
    "DSH_HOME",
    "DSH_AGENTS_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "HERMES_HOME",
    "GEMINI_CLI_HOME",
    "OPENCODE_DB",
)

Values = dict[str, object]


@dataclass(frozen=True)
class Input:
    """`make(folder, size)` writes the files and prepares the home. `beside(home)` runs for as long as a cell does."""

    label: str
    sizes: Sequence[float] = (0,)
    make: Callable[[Path, float], Values] = lambda *_: {}
    beside: Callable[[Path], AbstractContextManager[object]] = nullcontext

    @contextmanager
    def prepared(self, size: float) -> Iterator[Values]:
        """Set the variables for a copy of the prepared home, and yield the values that commands may name."""
        folder = WORK / "features" / "-".join(self.label.format(size).replace(",", "").split() or ["nothing"])
        if not (saved := folder / "values.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            with _new_home() as home:
                values = self.make(folder, size)
                shutil.copytree(home, folder / "home")
            saved.write_text(json.dumps(values, default=Path.as_posix))
        with _new_home() as home:
            shutil.copytree(folder / "home", home, dirs_exist_ok=True)
            with self.beside(home):
                yield json.loads(saved.read_text()) | {"home": home, "out": home / "work" / "out"}


@contextmanager
def _new_home() -> Iterator[Path]:
    allowed = {"screen_enabled": True, "live_enabled": True, "replay_scope": "all", "call_budget_seconds": 600}
    with cold_home(**allowed) as variables:
        root = Path(variables["SEEHEAR_HOME"])
        (root / "work").mkdir()
        with patch.dict(os.environ, variables | {name: str(root / name) for name in ("SEEHEAR_HOME", *_AGENTS)}):
            yield root


def _loop(source: Path, folder: Path, minutes: float) -> Values:
    path, seconds = folder / source.name, round(minutes * 60)
    command = ["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", source, "-t", str(seconds), "-c", "copy", path]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True)
    return {"path": path, "seconds": seconds, "near_end": seconds - 10}


def _index(path: Path) -> Values:
    with embedding_each_text_once():
        if (result := seehear.video_index(path)).status != "complete":
            raise RuntimeError(result.text)
    return {"path": path, "key": media_key(path) if path.is_file() else ""}


def _make_lecture(folder: Path, minutes: float) -> Values:
    """Loop a real lecture, and index it by the subtitles that are put beside it."""
    values = _loop(_LECTURE, folder, minutes)
    end = values["seconds"] - 3
    write_srt(values["path"].with_suffix(".srt"), [*shuffle_sentences(end, 0), (end, end + 2, _QUOTE)])
    return values | _index(values["path"]) | {"quote": _QUOTE}


def write_talk(path: Path, minutes: float) -> Path:
    """Write two minutes of a town hall over and over. Chunks with the same sound are transcribed only once."""
    blocks = read_audio(CORPUS / "conversations/trump_town_hall_1.mp3", Span(0, 120), rate=16000)
    samples = np.concatenate([to_mono(block) for block in blocks])
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        for _ in range(round(minutes / 2)):
            file.writeframes((samples[: 120 * 16000].clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


def _make_talk(folder: Path, minutes: float) -> Values:
    return _index(write_talk(folder / "talk.wav", minutes)) | {"seconds": minutes * 60, "near_end": minutes * 60 - 10}


def _make_subtitles(folder: Path, minutes: float) -> Values:
    write_srt(folder / "talk.srt", shuffle_sentences(minutes * 60, 0))
    return {"path": folder / "talk.srt"}


def _make_library(folder: Path, hours: float) -> Values:
    (talks := folder / "talks").mkdir()
    for number in range(round(hours)):
        write_srt(talks / f"{number}.srt", shuffle_sentences(3600, number))
    return _index(talks)


def _make_photo(folder: Path, megapixels: float) -> Values:
    slide = picture_at(_LECTURE, 50)
    scale = (megapixels * 1e6 / slide.width / slide.height) ** 0.5
    size = round(slide.width * scale), round(slide.height * scale)
    slide.resize(size, Image.Resampling.BICUBIC).save(folder / "photo.jpg")
    return {"path": folder / "photo.jpg"}


def _make_log(folder: Path, megabytes: float) -> Values:
    """Write a log in which an agent reads Python's standard library, so that no text comes twice."""
    sources = sorted(
        path for path in Path(sysconfig.get_path("stdlib")).rglob("*.py") if "site-packages" not in path.parts
    )
    random.Random(0).shuffle(sources)
    path = folder / "log.jsonl"
    with path.open("wb") as log:
        for number, (source, text) in enumerate(_read_in_pieces(sources)):
            call = {"type": "tool_use", "id": str(number), "name": "Read", "input": {"file_path": source.name}}
            result = {"type": "tool_result", "tool_use_id": str(number), "content": text}
            rows = [
                logs.claude_row("user", f"What does part {number} of {source.name} do?"),
                logs.claude_row("assistant", [call]),
                # Claude Code writes each result twice.
                logs.claude_row("user", [result], toolUseResult={"type": "text", "file": {"content": text}}),
            ]
            log.write(logs.jsonl(rows[bool(number % 10) :]))
            if log.tell() >= megabytes * 1e6:
                break
    seehear.session_replay("export", path, out=folder / "log.replay.json", redact=False)
    return {"path": path, "pack": folder / "log.replay.json"}


def _read_in_pieces(sources: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    for source in sources:
        lines = [f"{number:6}→{line}" for number, line in enumerate(source.read_text("latin-1").splitlines(True), 1)]
        yield from ((source, "".join(lines[start : start + 100])) for start in range(0, len(lines), 100))


def _make_logs(_: Path, count: float) -> Values:
    """Copy the corpus's real logs into the agents' folders, in equal shares from dsh, Claude Code and Codex."""
    kinds = [
        ("DSH_HOME", "sessions/project/session-{}/session.v4.jsonl.zstd", "dsh/goal-multi-turn-actions.session.jsonl"),
        ("CLAUDE_CONFIG_DIR", "projects/project/{}.jsonl", "claude_code/tool_heavy.jsonl"),
        ("CODEX_HOME", "sessions/2026/rollout-{}.jsonl", "codex/agent_sessions_small.jsonl"),
    ]
    for number in range(round(count)):
        agent, name, source = kinds[number % len(kinds)]
        content = (CORPUS / "agent_logs" / source).read_bytes()
        packed = zstandard.compress(content) if name.endswith(".zstd") else content
        logs.saved(Path(os.environ[agent], name.format(number)), packed)
    return {}


def _make_skill(folder: Path, _: float) -> Values:
    text = "---\nname: run-tests\ndescription: Use it to run the tests.\n---\n\n1. Run `pytest`.\n"
    return {"path": logs.saved(folder / "SKILL.md", text.encode())}


@contextmanager
def _stand_ins(home: Path) -> Iterator[None]:
    """Serve a vision model and a site with three videos on loopback. Nothing else can be reached meanwhile."""
    with loopback_internet(home) as internet:
        internet.files["/v1/chat/completions"] = VisionServer()
        site = Bilibili(internet)
        for seed in range(3):
            site.add(f"Layers {seed}", Part(subtitles={"en": shuffle_sentences(600, seed)}))
        settings = {"VISION_BASE_URL": f"{internet.address}/v1", "VISION_MODEL": MODEL, "SEARCH_SITE": "bilibili"}
        with patch.dict(os.environ, {f"SEEHEAR_{name}": value for name, value in settings.items()}):
            yield


@contextmanager
def _desktop(_: Path) -> Iterator[None]:
    with virtual_display((1920, 1080)) as display:
        display.xterm("Terminal")
        yield


SPEECH = Input("{} min of new speech", (0.1, 2.5), partial(_loop, CORPUS / "long_talk/earnings_twitter.opus"))
TALK = Input("{} min, transcribed", (2, 600), _make_talk)
SHORT_TALK = Input(TALK.label, (2, 20), _make_talk)
LECTURE = Input("{} min of 720p", (0.5, 600), _make_lecture)
SLIDES = Input(LECTURE.label, (0.5, 5), _make_lecture, _stand_ins)
SCREENCAST = Input("{} min of screen", (0.1, 1), partial(_loop, CORPUS / "video/screencast/claude_replay_demo.mp4"))
BURNT_IN = Input("{} min, burnt in", (0.1, 1), partial(_loop, CORPUS / "burnt_in/hardsubs_zh_strip_silent.mp4"))
PHOTO = Input("{} megapixels", (1, 50), _make_photo)
SUBTITLES = Input("{} min of subtitles", (1, 60), _make_subtitles)
LONG_SUBTITLES = Input(SUBTITLES.label, (60, 6000), _make_subtitles)
LIBRARY = Input("A library of {} h", (2, 200), _make_library)
LOG = Input("A log of {} MB", (0.1, 20), _make_log)
LOGS = Input("{:,} logs", (10, 1000), _make_logs)
SITE = Input("3 videos of a stand-in", beside=_stand_ins)
SKILL = Input("A skill", make=_make_skill)
SCREEN = Input("1920×1080", beside=_desktop)
SOUND_SERVER = Input("Silence", beside=lambda _: sound_server())
NOTHING = Input("")
