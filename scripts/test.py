# /// script
# requires-python = ">=3.11,<3.15"
# ///
"""Installs the versions in constraints.txt into .venv, and runs the tests on every core.

    uv run scripts/test.py [PYTEST ARGUMENTS]           the quick tests
    uv run scripts/test.py --all [PYTEST ARGUMENTS]     every test
    uv run scripts/test.py --rest [PYTEST ARGUMENTS]    every test that the last quick run did not pass

`uv run pytest` cannot do this, as it reads no file of constraints.
"""

import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]

_QUICK_NOTICE = """\
The quick tests. A first run downloads about 290 MB of packages and 190 MB of models.
Left out are the tests that are slow, or need a larger model, a browser, a display, another program or the corpus.
Add --all to run those too."""
_FULL_NOTICE = "A first run downloads about 600 MB of packages, 6 GB of models and 1.4 GB of agents."


def main(arguments: list[str]) -> int:
    is_quick = not {"--all", "--rest"} & set(arguments)
    print(_QUICK_NOTICE if is_quick else _FULL_NOTICE, flush=True)
    # Tests start hundreds of processes, which must not each compile the libraries again.
    for name in ("VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    uv, venv = os.environ.get("UV", "uv"), PROJECT / ".venv"
    wanted = ["-e", ".", "--group", "test"] if is_quick else ["-e", ".[cluster,dsh]", "--group", "dev"]
    # A file stays in one process, so that its fixtures are made once.
    options = ["--numprocesses=auto", "--dist=loadfile", *["--quick"] * is_quick]
    options += [word for word in arguments if word != "--all"]
    commands = [] if venv.exists() else [[uv, "venv", "--quiet", venv]]
    pins = ["--constraints=constraints.txt", "--build-constraints=constraints.txt"]
    commands += [
        [uv, "pip", "install", "--quiet", "--python", venv, *pins, *wanted],
        [uv, "run", "--no-sync", "python", "-m", "pytest", *options],
    ]
    for command in commands:
        if code := subprocess.call(command, cwd=PROJECT):
            return code
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
