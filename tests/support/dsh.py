"""Real dsh, talking to a scripted model on loopback and to nothing else.

with scripted_model() as model:                  # prepares DSH_HOME; seehear's own dsh calls now work too
    model.will(Use("bash", command="ls"), Say("Done."))
    with running_dsh(folder) as dsh:
        dsh.run("List the files")
    model.prompts(), model.tool_results(), model.requests
"""

import os
import socket
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.scripted_model import Refuse, Say, Use, serving_model
from tests.support.shared import need_package

__all__ = ["TEXT_ONLY_MODEL", "VISION_MODEL", "Refuse", "Say", "Use", "running_dsh", "scripted_model"]

TEXT_ONLY_MODEL, VISION_MODEL = "deepseek-v4-flash", "deepseek-flash"

_REACHING_OUTSIDE = (
    "session-telemetry-otel",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    "tool-web",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
)


@contextmanager
def scripted_model():
    """Until the block ends, every dsh that starts in the test's DSH_HOME talks to this model alone."""
    need_package("deepseek_harness")
    home = Path(os.environ["DSH_HOME"])
    home.mkdir(parents=True, exist_ok=True)
    with (home / "cordis.patch.yml").open("a", encoding="utf-8") as patch_file:
        patch_file.writelines(f"- id: {row}\n  disabled: true\n" for row in _REACHING_OUTSIDE)
    with serving_model(socket.create_server(("127.0.0.1", 0))) as model, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEEPSEEK_BASE_URL", model.address)
        patch.setenv("DEEPSEEK_API_KEY", "scripted")
        patch.setenv("DSH_TELEMETRY_DISABLED", "1")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        # A dsh that the developer has installed must not stand in for the SDK's.
        patch.setattr("seehear.hosts.dsh_conversation.users_own_dsh", lambda: None)
        yield model


@contextmanager
def running_dsh(folder, model=VISION_MODEL, **options):
    """The SDK's `DeepSeekHarness`, started. Use it inside `scripted_model`."""
    from seehear.hosts.dsh_conversation import started_harness

    assert os.environ["DEEPSEEK_BASE_URL"].startswith("http://127.0.0.1:")
    Path(folder).mkdir(parents=True, exist_ok=True)
    with started_harness(cwd=str(folder), model=model, **options) as harness:
        yield harness
