"""Installs seehear as a user does, outside the checkout, and reads the demo with it.

    python -m scripts.check_install [PYTHON ...]

Each interpreter (by default, this one) gets a built wheel and a git URL of the last commit, in new environments and
with no constraints. The media tests then run against the wheel, since each Python may resolve another PyAV.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
_UV = [sys.executable, "-m", "uv"]
_VERSIONS = "import av, platform; print(f'Python {platform.python_version()}, PyAV {av.__version__}')"


def run(*command: str | Path, cwd: Path) -> str:
    environment = os.environ | {"SEEHEAR_HOME": str(cwd / "home"), "SEEHEAR_ASR_MODEL": "base"}
    environment |= {"SEEHEAR_MIRROR": "off", "SEEHEAR_SEARCH_SITE": "none", "PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=cwd, env=environment, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{done.stdout}Failed: {' '.join(map(str, command))}")
    return done.stdout.strip()


def install(python: str, requirement: str | Path, folder: Path) -> Path:
    """The new environment's folder of commands."""
    run(*_UV, "venv", "--quiet", "--python", python, "venv", cwd=folder)
    run(*_UV, "pip", "install", "--quiet", "--python", "venv", requirement, cwd=folder)
    return folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")


def read_demo(commands: Path, folder: Path) -> None:
    shutil.copy(PROJECT / "demo" / "demo.mp4", folder)
    data = json.loads(run(commands / "seehear", "read", "demo.mp4", "--frames", "2", "--ocr", "--json", cwd=folder))
    if data["missing"]:
        sys.exit(f"Parts of the demo are missing: {data['missing']}")
    said = " ".join(turn["text"] for turn in data["transcript"]["turns"])
    shown = " ".join(frame["text"] for frame in data["frames"])
    if "solar panel" not in said or len(data["transcript"]["speakers"]) != 2 or "Zanzibar" not in shown:
        sys.exit(f"The demo was misread: {data}")


def run_media_tests(commands: Path, folder: Path) -> str:
    run(*_UV, "pip", "install", "--quiet", "--python", "venv", "--group", f"{PROJECT}/pyproject.toml:test", cwd=folder)
    tests = PROJECT / "tests" / "media"
    return run(commands / "python", "-m", "pytest", "-q", "-p", "no:cacheprovider", tests, cwd=folder).splitlines()[-1]


def main(pythons: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # By way of the source archive, which must then be whole too.
        run(*_UV, "build", "--quiet", "--out-dir", scratch, PROJECT, cwd=scratch)
        sources = {"wheel": next(scratch.glob("*.whl")), "git": f"git+{PROJECT.as_uri()}"}
        for python in pythons:
            for kind, requirement in sources.items():
                folder = Path(tempfile.mkdtemp(dir=scratch))
                commands = install(python, requirement, folder)
                read_demo(commands, folder)
                tested = f", media tests: {run_media_tests(commands, folder)}" if kind == "wheel" else ""
                versions = run(commands / "python", "-c", _VERSIONS, cwd=folder)
                print(f"{versions}, from {kind}: read the demo{tested}", flush=True)


if __name__ == "__main__":
    main([str(Path(shutil.which(python) or python).absolute()) for python in sys.argv[1:]] or [sys.executable])
