"""Runs the tests on Windows' Python under Wine, against a wheel built from this checkout.

    python -m scripts.wine [PYTEST ARGUMENTS]

It needs micromamba and Debian's wine, wine64, binutils-mingw-w64-x86-64, locales and xvfb. The Windows user's
name has Chinese letters and a space, and the code page is 936. The environment is kept between runs in
`SEEHEAR_WINE_DIR`, by default under the user's cache folder. Tests that need a Linux program skip.

What is marked as a gap works around Wine 8. None of it belongs in the product.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from seehear.settings.folders import shared_models_dir

PROJECT = Path(__file__).resolve().parents[1]
ROOT = Path(os.environ.get("SEEHEAR_WINE_DIR") or user_cache_path("seehear-wine"))
PYTHON = ROOT / "python"
PREFIX = ROOT / "prefix"
USER = "张 三"

_PYTHON_VERSION = "3.12"
_UV = (sys.executable, "-m", "uv")
_WINE = shutil.which("wine64", path=f"{os.environ['PATH']}:/usr/lib/wine") or "wine"

# Gaps: Wine lists no process's sockets, and says that it has made a symbolic link without making one.
_BEYOND_WINE = (
    "tests/web/test_command.py::test_ui_prints_its_address_listens_on_loopback_and_stops_quietly",
    "tests/search/library/test_folders.py::test_links_to_folders_are_followed_once_and_never_upwards",
    "tests/speech/pipeline/test_recognizers.py",
)

_SITE_CUSTOMIZE = """\
import _winapi
import ntpath

import psutil

# Gap: calling it aborts. Without it, shutil copies by itself.
del _winapi.CopyFile2


# Gap: Wine cannot give a process's image path in the form that psutil asks for.
def name(process):
    return ntpath.basename(next(iter(process.cmdline()), ""))


psutil.Process.name = name
"""


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    subprocess.run(command, cwd=PROJECT, env=env, stdin=subprocess.DEVNULL, check=True)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def install_python() -> None:
    """Install conda-forge's Python for Windows, with the real C runtime. Gap: Wine's own lacks what NumPy calls."""
    packages = (f"python={_PYTHON_VERSION}", "vc14_runtime", "ucrt")
    channel = ("--override-channels", "-c", "conda-forge")
    run("micromamba", "create", "-q", "-y", "-p", PYTHON, "--platform", "win-64", *channel, *packages)
    # Packages for any system land in lib/, which Windows cannot tell from Lib/.
    for folder in ("lib", "bin"):
        shutil.rmtree(PYTHON / folder, ignore_errors=True)
    # Gap: WMI queries abort in propsys.dll.
    (PYTHON / "DLLs" / "_wmi.pyd").unlink()


def install_seehear() -> None:
    packages = PYTHON / "Lib" / "site-packages"
    target = ("--python-platform", "windows", "--python-version", _PYTHON_VERSION, "--target", packages)
    with tempfile.TemporaryDirectory() as folder:
        run(*_UV, "build", "-q", "--wheel", "-o", folder)
        wheel = next(Path(folder).glob("*.whl"))
        choices = ("--only-binary", ":all:", "--reinstall-package", "seehear", "-c", "constraints.txt")
        run(*_UV, "pip", "install", "-q", *target, *choices, wheel, "--group", "test")
    (packages / "sitecustomize.py").write_text(_SITE_CUSTOMIZE, encoding="utf-8")


def create_prefix(env: dict[str, str]) -> None:
    run(_WINE, "wineboot", "-i", env=env)
    run(_WINE, "winecfg", "-v", "win10", env=env)
    # Gap: there is no bcryptprimitives.dll, where Rust's standard library gets its random numbers.
    exports = ROOT / "bcryptprimitives.def"
    exports.write_text("LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = PREFIX / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    run("x86_64-w64-mingw32-ld", "--shared", "-e", "0", exports, "-o", library)


def share_models() -> None:
    """Let the Windows user find the models that are installed here, at its own default place."""
    link = PREFIX / "drive_c" / "users" / USER / "AppData" / "Local" / "seehear" / "Cache" / "models"
    if not link.is_symlink():
        shared_models_dir().mkdir(parents=True, exist_ok=True)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(shared_models_dir())


def share_fonts() -> None:
    """Give Windows a Chinese font, as every real one has."""
    for font in Path("/usr/share/fonts").rglob("NotoSansCJK-Regular.ttc"):
        if not (link := PREFIX / "drive_c" / "windows" / "Fonts" / font.name).exists():
            link.symlink_to(font)


def build_environment(display: str) -> dict[str, str]:
    """Return the variables for Wine, which takes its code page from the locale."""
    locale = ROOT / "locales" / "zh_CN.UTF-8"
    if not locale.exists():
        locale.parent.mkdir(parents=True, exist_ok=True)
        run("localedef", "-i", "zh_CN", "-f", "UTF-8", locale)
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST", "TESTS_", "LC_"))
    }
    return inherited | {
        "DISPLAY": display,
        "LANG": locale.name,
        "LOCPATH": str(locale.parent),
        "USER": USER,
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        # With the debugger on, a crash would hang.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b",
        "WINEPATH": ";".join(map(windows_path, (PYTHON, PYTHON / "Library" / "bin"))),
        # Gap: Intel's OpenMP, inside CTranslate2, exits when it asks Wine for the processor groups.
        "KMP_AFFINITY": "disabled",
    }


@contextmanager
def start_display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def run_tests(arguments: list[str], env: dict[str, str]) -> int:
    command = [_WINE, PYTHON / "python.exe", "-m", "pytest", "-p", "no:cacheprovider", *arguments]
    command += [f"--deselect={test}" for test in _BEYOND_WINE]
    # Wine takes neither a file nor /dev/null as a standard stream. What comes out is in the code page.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=PROJECT, env=env, encoding="cp936", errors="replace", **pipes) as tests:
        echo = threading.Thread(target=print_lines, args=(tests.stdout,))
        echo.start()
        tests.wait()
        # Wine's services hold the pipe open for as long as any process is left, such as a worker's console.
        stop_wine(env)
        echo.join()
    return tests.returncode


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, end="", flush=True)


def stop_wine(env: dict[str, str]) -> None:
    subprocess.run(["wineserver", "-k"], env=env, check=False)


def main(arguments: list[str]) -> int:
    if not (PYTHON / "python.exe").exists():
        install_python()
    install_seehear()
    with start_display() as display:
        env = build_environment(display)
        try:
            if not (PREFIX / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll").exists():
                create_prefix(env)
            share_models()
            share_fonts()
            return run_tests(arguments, env)
        finally:
            stop_wine(env)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
