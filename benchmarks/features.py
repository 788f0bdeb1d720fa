"""Every feature through the command line, Python, MCP and the page, on a small input and on a large one.

The large input is ten times a usual one: ten hours of a recording, 200 h of a library, 1,000 logs. Work that hears,
sees or encodes every second gets only ten times the small input or more, so that a run stays short. `speech_long`,
`burnt_in` and `search_pictures` time such work at length.

A feature is written as its commands, from which the calls of the other interfaces are derived. Each cell is one run in
a new home that holds only what its input prepared: seconds by the clock, CPU seconds, and the peak memory of all its
processes. The command line and Python are whole processes. MCP and the page are a running server that has yet to start
a worker, and the page is its requests, without the browser. Detached recordings and sessions are not counted.

`FEATURES` is a regular expression that picks rows by their commands. `INTERFACES` and `SIZES` pick from
`cli python mcp page` and `small large`. The inputs are made on first use, and kept.
"""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from string import Template

from benchmarks import features_inputs as inputs
from benchmarks.features_inputs import Input
from benchmarks.harness import Run, add_runs
from benchmarks.interfaces import INTERFACES, Step

HEADINGS = ("Feature", "Input", "Command line", "Python", "MCP", "Page")


@dataclass(frozen=True)
class Feature:
    """`commands` are separated by semicolons. `page` is the page's request, where it has a route of its own."""

    input: Input
    commands: str
    page: str = ""


def _export(suffix: str, options: str = "") -> str:
    return f'POST /library/$key/export {{"name": "out", "format": "{suffix}", {options or _WHOLE}}}'


_WHOLE = '"parts": [{"key": "$key", "location": "$path", "start": 0, "end": $seconds}]'
_TEN_SECONDS = _WHOLE.replace('"start": 0', '"start": $near_end')
_CONVERSATION = '"id": "$path", "title": "log", "images": false, "redact": true'

FEATURES = (
    Feature(inputs.SPEECH, "read $path"),
    Feature(inputs.TALK, "read $path", "GET /library/$key"),
    Feature(inputs.LECTURE, "read $path --no-transcript"),
    Feature(inputs.SLIDES, "read $path --no-transcript --mode scenes"),
    Feature(inputs.SCREENCAST, "read $path --mode changes"),
    Feature(inputs.BURNT_IN, "read $path --burnt-in on --frames 0"),
    Feature(inputs.LECTURE, "frames $path --at 1 --at $near_end"),
    Feature(inputs.PHOTO, "frames $path --at 0 --ocr"),
    Feature(inputs.SLIDES, "analyze $path Why?"),
    Feature(inputs.TALK, "listen $path --from $near_end --features levels,pitch,onsets,tempo,signal_image,events"),
    Feature(inputs.TALK, "transcript name $path S1 Ann"),
    Feature(inputs.TALK, "transcript correct $path Joe Jo"),
    Feature(
        inputs.TALK, "transcript assign $path Bob --start 5 --end 20; transcript undo $path; transcript list $path"
    ),
    Feature(inputs.TALK, """transcript cues $path; transcript translate $path fr '{"1": "Bonjour"}'"""),
    Feature(inputs.TALK, "export $path $out.srt", _export("srt")),
    Feature(inputs.TALK, "export $path $out.json", _export("json")),
    Feature(inputs.LONG_SUBTITLES, "export $path $out.json"),
    Feature(inputs.TALK, "export $path $out.docx", _export("docx")),
    Feature(inputs.LECTURE, "export $path $out.mp4 --start $near_end", _export("mp4", _TEN_SECONDS)),
    Feature(inputs.LECTURE, "export $path $out.mp3 --quote '$quote'"),
    Feature(inputs.SLIDES, "export $path $out.html", _export("html")),
    Feature(
        inputs.SHORT_TALK, "export $path $out.wav --remove pauses", _export("wav", f'{_WHOLE}, "remove": ["pauses"]')
    ),
    Feature(inputs.SUBTITLES, "index $path", 'POST /additions {"location": "$path"}'),
    Feature(
        inputs.SLIDES, "index $path --visual", 'POST /additions {"location": "$path", "options": {"visual": true}}'
    ),
    Feature(inputs.LIBRARY, "index $path", 'POST /additions {"location": "$path"}'),
    Feature(
        inputs.LIBRARY, "index $path/0.srt --forget --yes", 'POST /library/removals {"locations": ["$path/0.srt"]}'
    ),
    Feature(inputs.LIBRARY, "find 'how do I move a layer?'"),
    Feature(inputs.LIBRARY, "find layer --exact"),
    Feature(inputs.LIBRARY, "list", "GET /library"),
    Feature(inputs.LIBRARY, "cache stats"),
    Feature(inputs.LIBRARY, "cache clear"),
    Feature(inputs.SITE, "search 'how do I move a layer?'"),
    Feature(inputs.LOGS, "replay list"),
    Feature(inputs.LOGS, "replay search xyzzy"),
    Feature(inputs.LOG, "replay show $path"),
    Feature(inputs.LOG, "replay show $path --query import; replay show $path --query import --offset 50"),
    Feature(
        inputs.LOG,
        "replay export $path --out $out.html",
        f'POST /conversations/export {{{_CONVERSATION}, "format": "html"}}',
    ),
    Feature(inputs.LOG, "replay import $pack"),
    Feature(
        inputs.LOG, "replay rerun $path --dry-run --folder $home", 'POST /conversations/rerun-preview {"id": "$path"}'
    ),
    Feature(inputs.SCREENCAST, "skill draft $path"),
    Feature(inputs.SKILL, "skill install $path --host claude"),
    Feature(inputs.SCREEN, "screen windows"),
    Feature(inputs.SCREEN, "screen capture"),
    Feature(inputs.SCREEN, "screen capture --seconds 1; screen frames **/manifest.json"),
    Feature(inputs.SCREEN, "screen watch start; screen watch status; screen watch stop"),
    Feature(inputs.SCREEN, "screen record start; screen record status; screen record stop"),
    Feature(inputs.SOUND_SERVER, "live start; live read; live stop"),
    Feature(inputs.NOTHING, "setup status"),
    Feature(inputs.NOTHING, "doctor"),
    Feature(inputs.NOTHING, "config show", "GET /settings"),
    Feature(inputs.NOTHING, "connect claude --print"),
)


def run(repeats: int) -> Iterator[list[str]]:
    interfaces = os.environ.get("INTERFACES", " ".join(INTERFACES)).split()
    for feature in FEATURES:
        name = re.sub(r" (\$path|'.*?')| \$out(?=\.)", lambda found: " " * (not found[1]), feature.commands)
        for kind, size in zip(("small", "large"), feature.input.sizes, strict=False):
            if re.search(os.environ.get("FEATURES", ""), name) and kind in os.environ.get("SIZES", kind):
                runs = (_time(feature, size, each) if each in interfaces else None for each in INTERFACES)
                yield [f"`{name}`", feature.input.label.format(size), *map(_describe, runs)]


def _time(feature: Feature, size: float, interface: str) -> Run | None:
    with feature.input.prepared(size) as values:

        def fill(text: str) -> str:
            return str(next(values["home"].glob(text))) if "**" in text else Template(text).substitute(values)

        steps = [Step(shlex.split(command), feature.page, fill) for command in feature.commands.split("; ")]
        runs = INTERFACES[interface](steps)
    return add_runs(runs) if runs else None


def _describe(run: Run | None) -> str:
    return f"{run.seconds:.2f} s, {run.cpu_seconds:.1f} CPU s, {run.peak_mb:.0f} MB" if run else ""
