"""Every test gets a home of its own and stays off the network."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from tests.support.shared import PROJECT, SHARED, fetch_quick_models
from tests.support.speech import need_speech_models
from tests.support.tiers import is_quick_run

# The same examples in every run, however busy the machine is.
settings.register_profile(
    "steady", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("steady")


class _Refusal(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def refusing_hub():
    """The address of a hub that refuses every model."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Refusal) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session", autouse=True)
def _test_settings(tmp_path_factory, refusing_hub):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SEEHEAR_") or name == "BILI_SESSDATA"]:
            patch.delenv(name)
        patch.setenv("SEEHEAR_HOME", str(tmp_path_factory.mktemp("session-home")))
        patch.setenv("HF_ENDPOINT", refusing_hub)
        patch.setenv("SEEHEAR_MIRROR", "off")
        patch.setenv("SEEHEAR_SEARCH_SITE", "none")
        patch.setenv("SEEHEAR_MODELS_DIR", str(SHARED / "models"))
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        if is_quick_run():
            # A test that uses a large model without asking for it then fails here as it would on a new machine.
            patch.setenv("SEEHEAR_MODEL_CACHE_DIR", str(PROJECT / ".model_cache"))
            fetch_quick_models()
        yield


@pytest.fixture(autouse=True)
def _own_environment(_test_settings):
    """Patches of one variable that end out of order, such as a fixture's and `monkeypatch`'s, would leave it set."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(autouse=True)
def home(_own_environment, tmp_path_factory, monkeypatch):
    """The test's SEEHEAR_HOME. The agents' folders move too, so that no test reads or writes the real ones."""
    root = tmp_path_factory.mktemp("homes")
    monkeypatch.setenv("SEEHEAR_HOME", str(root / "seehear"))
    for name in (
        "DSH_HOME",
        "DSH_AGENTS_HOME",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "HERMES_HOME",
        "GEMINI_CLI_HOME",
        "OPENCODE_DB",
    ):
        monkeypatch.setenv(name, str(root / name.lower()))
    return root / "seehear"


@pytest.fixture
def configure(monkeypatch):
    """`configure(frames=3)` overrides settings, in subprocesses too."""

    def override(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"SEEHEAR_{name.upper()}", str(value))

    return override


@pytest.fixture
def use_speech_model(configure):
    """`use_speech_model("base")` fetches a model and sets it as `asr_model`. Other tests run on the default."""

    def use(name):
        need_speech_models(name)
        configure(asr_model=name)

    return use


@pytest.fixture
def anyio_backend():
    return "asyncio"
