"""Feed damaged input to each parser that seehear has of its own. It is not part of CI.

    python -m scripts.fuzz --seconds 60
    python -m scripts.fuzz subtitles settings --seed 7

Any input must give a result or a `SeehearError`, within bounded time and memory. Each kind of failure is printed once,
and its input is saved. The same seed gives the same inputs. Windows has no way to enforce the bounds, so there a slow
input is reported only when it ends.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from scripts.fuzz_targets import TARGETS, FuzzTarget
from seehear.errors import SeehearError

MAX_CPU_SECONDS = 5
MAX_MEMORY_BYTES = 2 << 30
_FOLDER_VARIABLES = ("SEEHEAR_HOME", "DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")


class TooSlow(BaseException):
    """An input took too long. It is no `Exception`, so that no parser takes it for a fault of the input."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--seconds", type=float, default=30, help="CPU time for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", type=Path, default=Path(tempfile.gettempdir(), "seehear-fuzz"), help="for failures")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"no target named {', '.join(sorted(unknown))}")
    limit_memory()
    failures = 0
    for name in arguments.targets or TARGETS:
        with tempfile.TemporaryDirectory(prefix="seehear-fuzz-") as folder:
            os.environ.update({variable: str(Path(folder, variable)) for variable in _FOLDER_VARIABLES})
            target = TARGETS[name](Path(folder))
            failures += fuzz(name, target, random.Random(arguments.seed), arguments.seconds, arguments.save)
    return 1 if failures else 0


def fuzz(name: str, target: FuzzTarget, generator: random.Random, seconds: float, saved: Path) -> int:
    """Run one target, and return how many kinds of failure it had."""
    deadline = time.process_time() + seconds
    kinds: set[str] = set()
    tried = refused = 0
    while time.process_time() < deadline:
        content = target.make_input(generator)
        tried += 1
        try:
            with limited_time():
                target.parse(content)
        except SeehearError:
            refused += 1
        except (Exception, TooSlow) as error:
            if (kind := describe_failure(error)) not in kinds:
                kinds.add(kind)
                saved.mkdir(parents=True, exist_ok=True)
                (path := saved / f"{name}-{tried}").write_bytes(content)
                print(f"  {kind}: {error!s:.150}\n    input: {path}", flush=True)
    print(f"{name}: {tried:,} inputs, {refused:,} refused, {len(kinds)} kinds of failure", flush=True)
    return len(kinds)


def describe_failure(error: BaseException) -> str:
    """Name the error and the last line of seehear that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([frame for frame in frames if "seehear" in Path(frame.filename).parts[-5:]] or frames)[-1]
    return f"{type(error).__name__} at {frame.filename}:{frame.lineno}"


def limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


@contextmanager
def limited_time() -> Iterator[None]:
    def give_up(_signal: int = 0, _frame: FrameType | None = None) -> None:
        raise TooSlow(f"over {MAX_CPU_SECONDS} s of CPU time")

    if sys.platform == "win32":
        began = time.process_time()
        yield
        if time.process_time() - began > MAX_CPU_SECONDS:
            give_up()
    else:
        signal.signal(signal.SIGPROF, give_up)
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    raise SystemExit(main())
