"""Each host: its file, its limits, and the entry that starts the server there."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from seehear.hosts import dsh_patches, folders, toml_servers, yaml_servers
from seehear.hosts.config_files import HOME_VARIABLE, SERVER_NAME, Entry, Syntax
from seehear.hosts.dsh_patches import PATCH_NAME, PLUGIN_ID, SERVER_ID, Js
from seehear.hosts.json_servers import JsonServers
from seehear.settings import data_dir
from seehear.settings.schema import ENV_PREFIX

BUNDLE = Path(__file__).with_name("dsh_bundle")
TIMEOUT_SECONDS = 600
"""For the hosts that let it be set."""

SECRETS = ("SEEHEAR_ASR_API_KEY", "SEEHEAR_VISION_API_KEY", "HF_TOKEN", "BILI_SESSDATA")

_STARTUP_SECONDS = 60
# -P keeps the agent's project off the import path, where a file such as `random.py` would stop the server.
_PYTHON_OPTIONS = ["-P", "-m", "seehear"]
# Codex and Hermes pass on little more than HOME and PATH.
_NEEDED_VARIABLES = (
    *("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *("XDG_CACHE_HOME", "LOCALAPPDATA", "HF_ENDPOINT", "SSL_CERT_FILE", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"),
    *("NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy", "DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"),
    *("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "PULSE_SERVER", "GEMINI_CLI_HOME", "OPENCODE_DB"),
)
_SECRET_TO_GEMINI = re.compile("AUTH|CERT|KEY|PRIVATE|TOKEN")


@dataclass(frozen=True)
class Budgets:
    """The settings that keep a call within a host's limits."""

    call_budget_seconds: int
    max_result_tokens: int
    max_text_chars: int

    def as_variables(self) -> dict[str, str]:
        return {ENV_PREFIX + name.upper(): str(value) for name, value in vars(self).items()}


@dataclass(frozen=True)
class Host:
    """An agent that `connect` knows."""

    title: str
    config_path: Callable[[], Path]
    syntax: Syntax
    budgets: Budgets
    build_entry: Callable[[Entry], Entry]

    def entry(self) -> Entry:
        """Build the entry that starts this installation, with the settings and data that it has here."""
        env = self.budgets.as_variables() | _home_variable()
        return self.build_entry({"command": sys.executable, "args": [*_PYTHON_OPTIONS, "mcp"], "env": env})


def _home_variable() -> dict[str, str]:
    return {HOME_VARIABLE: str(data_dir())} if os.environ.get(HOME_VARIABLE) else {}


def _list_needed_variables(command: Entry) -> list[str]:
    in_use = sorted(name for name in os.environ if name.startswith(ENV_PREFIX) and name not in command["env"])
    return list(dict.fromkeys([*_NEEDED_VARIABLES, *SECRETS, HOME_VARIABLE, *in_use]))


def _build_for_dsh(command: Entry) -> Entry:
    # dsh withholds its own variables, and every name that holds KEY or TOKEN.
    env = command["env"] | {
        # Its default model takes no images.
        "SEEHEAR_OCR_STILLS": Js("process.env.SEEHEAR_OCR_STILLS ?? 'true'"),
        "DSH_HOME": Js("dshHomePath()"),
        **{name: Js(f"process.env.{name} ?? ''") for name in SECRETS},
    }
    server = {"serverName": SERVER_NAME, "transport": "stdio", "toolCallTimeoutMs": TIMEOUT_SECONDS * 1000}
    plugin = {"command": [sys.executable, *_PYTHON_OPTIONS], "env": _home_variable()}
    return {
        SERVER_ID: {"name": "@deepseek-ai/dsh-mcp-client", "config": server | command | {"env": env}},
        # Older releases hand the name to Node as it is, which takes a Windows drive for an unknown scheme.
        PLUGIN_ID: {"name": (BUNDLE / "index.js").as_uri(), "config": plugin},
    }


def _build_for_codex(command: Entry) -> Entry:
    names = _list_needed_variables(command)
    return command | {"startup_timeout_sec": _STARTUP_SECONDS, "tool_timeout_sec": TIMEOUT_SECONDS, "env_vars": names}


def _build_for_gemini(command: Entry) -> Entry:
    # It withholds names that look secret and addresses with a login, unless the entry names them. A name that is
    # unset arrives as an empty value, which only a key can bear.
    values = {name: os.environ.get(name, "") for name in _list_needed_variables(command)}
    withheld = [name for name, value in values.items() if "@" in value or (value and _SECRET_TO_GEMINI.search(name))]
    env = command["env"] | {name: f"${{{name}}}" for name in (*SECRETS, *withheld)}
    return command | {"env": env, "timeout": TIMEOUT_SECONDS * 1000}


def _build_for_hermes(command: Entry) -> Entry:
    # It leaves the placeholder of an unset variable as it stands, so only those that are set are named.
    forwarded = {name: f"${{{name}}}" for name in _list_needed_variables(command) if os.environ.get(name)}
    # It saves a tool's images to files, and gives its model their paths.
    env = {"SEEHEAR_OCR_STILLS": "true"} | forwarded | command["env"]
    return command | {"env": env, "timeout": TIMEOUT_SECONDS, "connect_timeout": _STARTUP_SECONDS}


def _build_for_opencode(command: Entry) -> Entry:
    words = [command["command"], *command["args"]]
    return {"type": "local", "command": words, "environment": command["env"], "timeout": TIMEOUT_SECONDS * 1000}


def _build_for_cursor(command: Entry) -> Entry:
    # It starts the servers of its global file in the home folder.
    return _build_for_stdio(command) | {"args": [*command["args"], "--project=${workspaceFolder}"]}


def _build_for_stdio(command: Entry) -> Entry:
    return {"type": "stdio", **command}


_LONG_CALL = TIMEOUT_SECONDS - 30

HOSTS = {
    # Past about 12,500 tokens or 50,000 characters, dsh moves the middle of a result to a file.
    "dsh": Host(
        "dsh", lambda: folders.dsh_home() / PATCH_NAME, dsh_patches, Budgets(_LONG_CALL, 11_000, 40_000), _build_for_dsh
    ),
    # It cuts a result at 25,000 of its own tokens, and times and paths make more of those than prose does.
    "claude": Host(
        "Claude Code", folders.claude_config, JsonServers(), Budgets(_LONG_CALL, 16_000, 30_000), _build_for_stdio
    ),
    # Some of its models get only 10 KB of a result's text.
    "codex": Host(
        "Codex",
        lambda: folders.codex_home() / "config.toml",
        toml_servers,
        Budgets(_LONG_CALL, 9_000, 9_000),
        _build_for_codex,
    ),
    # Its time-out cannot be set and is not published, so a call stays under the minute that is MCP's default.
    "cursor": Host(
        "Cursor",
        lambda: folders.cursor_home() / "mcp.json",
        JsonServers(),
        Budgets(50, 9_000, 12_000),
        _build_for_cursor,
    ),
    # It cuts text at 40,000 characters.
    "gemini": Host(
        "Gemini CLI",
        lambda: folders.gemini_home() / "settings.json",
        JsonServers(),
        Budgets(_LONG_CALL, 16_000, 36_000),
        _build_for_gemini,
    ),
    # Past 50,000 characters, or sooner for a model with a small context, it moves a result to a file.
    "hermes": Host(
        "Hermes",
        lambda: folders.hermes_home() / "config.yaml",
        yaml_servers,
        Budgets(_LONG_CALL, 16_000, 40_000),
        _build_for_hermes,
    ),
    # It cuts text at 51,200 bytes, and a character may take three.
    "opencode": Host(
        "opencode",
        lambda: folders.opencode_home() / "opencode.json",
        JsonServers("mcp"),
        Budgets(_LONG_CALL, 16_000, 17_000),
        _build_for_opencode,
    ),
}
