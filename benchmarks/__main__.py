"""Runs the benchmarks and prints a Markdown table for each."""

import argparse
import pkgutil
import platform
import traceback
from collections.abc import Sequence
from importlib import import_module

import psutil

import benchmarks
from benchmarks.harness import Row

_HEADINGS = ("Work", "seehear", "Peer", "Result", "Target", "Met")


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name != "__main__"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help="modules of this folder; all but the opt-in ones by default")
    parser.add_argument("--repeats", type=int, default=3, help="runs of which each time is the median")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(names):
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
    print(f"{platform.platform()}, {psutil.cpu_count()} cores, Python {platform.python_version()}")
    failures = 0
    for name in arguments.topics or names:
        module = import_module(f"benchmarks.{name}")
        if not hasattr(module, "run") or (getattr(module, "OPT_IN", False) and not arguments.topics):
            continue
        headings = getattr(module, "HEADINGS", _HEADINGS)
        print(f"\n## {name}\n\n{_as_markdown(headings)}\n{'|---' * len(headings)}|", flush=True)
        try:
            for row in module.run(arguments.repeats):
                print(_as_markdown(row), flush=True)
        except Exception:
            traceback.print_exc()
            failures += 1
    return 1 if failures else 0


def _as_markdown(row: Row | Sequence[str]) -> str:
    if isinstance(row, Row):
        met = "" if row.met is None else "yes" if row.met else "**no**"
        row = (row.work, row.seehear, row.peer, row.result, row.target, met)
    return f"| {' | '.join(row)} |"


if __name__ == "__main__":
    raise SystemExit(main())
