"""Whether the compiled libraries load. They are tried in another process, since a bad one can abort it."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import PackageNotFoundError, version

from seehear.doctor import Check
from seehear.errors import SeehearError
from seehear.runtimes import import_runtime

_TIMEOUT_SECONDS = 120
_LIBRARIES = (
    ("av", "av", "all video and audio"),
    ("ctranslate2", "ctranslate2", "Whisper and search by meaning"),
    ("onnxruntime", "onnxruntime", "Parakeet, SenseVoice, speakers, sound events, on-screen text and picture search"),
    ("kaldi-native-fbank", "kaldi_native_fbank", "speakers"),
    ("opencv-python-headless", "cv2", "on-screen text and screen changes"),
    ("tokenizers", "tokenizers", "search by meaning"),
    ("opencc", "opencc", "Chinese text"),
)


def check_libraries() -> list[Check]:
    """Import all in one process, and only if that fails each in its own."""
    if not _find_fault(*(module for _, module, _ in _LIBRARIES)):
        return [_report_version(package) for package, _, _ in _LIBRARIES]
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda library: check_library(*library), _LIBRARIES))


def check_library(package: str, module: str, purpose: str) -> Check:
    """Import `module`, which `package` installs, in another process."""
    if fault := _find_fault(module):
        return Check(package, "fault", f"Needed for {purpose}. {fault}")
    return _report_version(package)


def _report_version(package: str) -> Check:
    try:
        return Check(package, "ok", version(package))
    except PackageNotFoundError:
        return Check(package, "ok", "loads, from another package")


def _find_fault(*modules: str) -> str:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-X", "utf8", "-m", __name__, *modules],
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"It did not load within {_TIMEOUT_SECONDS} s. Let the virus scanner pass seehear's folder."
    if not done.returncode:
        return ""
    last_words = done.stderr.strip().rpartition("\n")[2]
    return done.stdout.strip() or f"It crashes as it loads (exit code {done.returncode}: {last_words}). Report this."


if __name__ == "__main__":
    try:
        for name in sys.argv[1:]:
            import_runtime(name)
    except SeehearError as error:
        print(error.message)
        sys.exit(1)
