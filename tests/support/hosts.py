"""Real agents, each in a scratch home and in a network that has only loopback, talking to a scripted model.

with sandbox("codex", folder) as box:    # installs the pinned host, and runs `seehear connect codex`
    with box.conversation("Read the talk") as agent:
        seen = agent.call("video_read", path="talk.mp4")    # what then reached the model
"""

import json
import os
import platform
import queue
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.interfaces import SEEHEAR, wait_for
from tests.support.scripted_model import Say, Use, serving_model
from tests.support.shared import PROJECT, need_programs

INSTALLS = PROJECT / ".venv-hosts"
PATIENCE_SECONDS = 240
_KEY = "dummy"
_ARCH = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
# Set for every test: they keep seehear off the network.
_SAFE_SETTINGS = (
    "SEEHEAR_HOME",
    "SEEHEAR_MIRROR",
    "SEEHEAR_SEARCH_SITE",
    "SEEHEAR_MODELS_DIR",
    "ORT_DISABLE_TELEMETRY",
)
# Brings loopback up, hands a listening socket out of the namespace, and keeps that open until the test ends.
_KEEPER = """
import fcntl, socket, struct
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
assert [name for _, name in socket.if_nameindex()] == ["lo"]
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
test, listener = socket.socket(fileno=0), socket.create_server(("127.0.0.1", 0))
socket.send_fds(test, [b"."], [listener.fileno()])
test.recv(1)
"""


def _start_claude(address, home):
    variables = {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": _KEY}
    words = ["--allowedTools", "mcp__seehear", "Skill", "--debug-file", str(home / "debug.log"), "-p"]
    variables |= dict.fromkeys(("MCP_TIMEOUT", "CLAUDE_CODE_MCP_STARTUP_WAIT_MS"), str(PATIENCE_SECONDS * 1000))
    return words, variables | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def _start_codex(address, home):
    provider = f'{{name = "scripted", base_url = "{address}/v1", wire_api = "responses", env_key = "DUMMY_KEY"}}'
    options = ["-c", f"model_providers.scripted={provider}", "-c", "model_provider=scripted"]
    options += [
        "-c",
        "mcp_servers.seehear.default_tools_approval_mode=approve",
        "-c",
        "mcp_servers.seehear.required=true",
    ]
    return ["exec", "--skip-git-repo-check", *options], {"DUMMY_KEY": _KEY}


def _start_gemini(address, home):
    path = home / ".gemini" / "settings.json"
    login = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    path.write_text(json.dumps(json.loads(path.read_text()) | login))
    variables = {"GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": _KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["--yolo", "--model", "gemini-3.8-flash", "-p"], variables | {"GEMINI_CLI_NO_RELAUNCH": "1"}


def _start_opencode(address, home):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{address}/v1", "apiKey": _KEY},
        "models": {"scripted": {"modalities": {"input": ["text", "image"], "output": ["text"]}}},
    }
    config = json.dumps({"provider": {"local": provider}, "model": "local/scripted"})
    return ["run"], {"OPENCODE_CONFIG_CONTENT": config, "OPENCODE_DISABLE_MODELS_FETCH": "1"}


def _start_hermes(address, home):
    with (home / ".hermes" / "config.yaml").open("a") as config:
        config.write(f"model: {{provider: custom, default: scripted, base_url: '{address}/v1', api_key: {_KEY}}}\n")
        config.write(f"mcp_discovery_timeout: {PATIENCE_SECONDS}\n")
    return ["chat", "--quiet", "--query"], {}


def run_script(script):
    """The call by which Codex's models run JavaScript, and wait for its end."""
    return Use("exec", input=f'// @exec: {{"yield_time_ms": {PATIENCE_SECONDS * 1000}}}\n{script}')


def _call_from_script(tool, arguments):
    """Codex's models reach tools only from a script. This one does as the result's last line says."""
    script = f"""const {{content}} = await tools.mcp__seehear__{tool}({json.dumps(arguments)});
        text(content[0].text);
        if (content[0].text.includes("content.slice(1) to image()")) content.slice(1).forEach(block => image(block));"""
    return run_script(script)


def _call_with(prefix):
    return lambda tool, arguments: Use(prefix + tool, **arguments)


@dataclass(frozen=True)
class RealHost:
    """A pinned release.

    `start` returns the arguments before the prompt, and the variables that lead to the model. It also has the host wait
    for seehear: most would ask their model after a second or two, with no tools yet.
    """

    package: str
    version: str
    program: str
    start: Callable
    call: Callable


REAL_HOSTS = {
    "claude": RealHost(
        "@anthropic-ai/claude-code",
        "2.1.328",
        f"node_modules/@anthropic-ai/claude-code-linux-{_ARCH}/claude",
        _start_claude,
        _call_with("mcp__seehear__"),
    ),
    "codex": RealHost("@openai/codex", "0.169.0", "node_modules/.bin/codex", _start_codex, _call_from_script),
    "gemini": RealHost(
        "@google/gemini-cli", "0.61.0", "node_modules/.bin/gemini", _start_gemini, _call_with("mcp_seehear_")
    ),
    "opencode": RealHost(
        "opencode-ai",
        "1.18.33",
        f"node_modules/opencode-linux-{_ARCH}/bin/opencode",
        _start_opencode,
        _call_with("seehear_"),
    ),
    "hermes": RealHost("hermes-agent[mcp]", "0.19.0", "bin/hermes", _start_hermes, _call_with("mcp__seehear__")),
}


def install(name):
    """Return the host's program, installing it on first use. No script of the package runs."""
    host = REAL_HOSTS[name]
    folder = INSTALLS / f"{name}-{host.version}"
    if host.program.startswith("node_modules"):
        need_programs("npm", "node")
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder]
        commands = [["npm", "install", *options, f"{host.package}@{host.version}"]]
    else:
        uv = [sys.executable, "-m", "uv"]
        commands = [
            [*uv, "venv", "--python", sys.executable, folder],
            [*uv, "pip", "install", "--python", folder, f"{host.package}=={host.version}"],
        ]
    with FileLock(INSTALLS / f"{name}.lock"):
        if not (folder / "installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            for command in commands:
                if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
                    pytest.skip(f"{host.package} cannot be installed: {done.stderr[-500:]}")
            (folder / "installed").touch()
    return folder / host.program


@dataclass(frozen=True)
class Seen:
    """What reached the model after a call. The images are in Base64."""

    text: str
    images: list[str]


def _list_strings(value):
    if isinstance(value, str):
        return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for part in parts for text in _list_strings(part)]


class Agent:
    """A turn in progress. Its model waits for the test to say what it does next."""

    def __init__(self, host, model, output):
        self._host, self._model, self._output = host, model, output
        self._replies = queue.Queue()
        self.process = None
        model.will(*[self._replies.get] * 200)

    def await_request(self, count):
        wait_for(lambda: len(self._model.requests) >= count or self.process.poll() is not None, PATIENCE_SECONDS)
        assert len(self._model.requests) == count, self._output.read_text()
        return self._model.requests[-1]

    def use(self, call):
        count = len(self._model.requests)
        self._replies.put(call)
        request = self.await_request(count + 1)
        history = next(request[key] for key in ("messages", "input", "contents") if key in request)
        answer = max(index for index, message in enumerate(history) if call.id in json.dumps(message))
        strings = _list_strings(history[answer:])
        images = [text for text in strings if text.startswith(("/9j/", "iVBOR", "data:image/"))]
        return Seen("\n".join(text for text in strings if text not in images), [it.split(",")[-1] for it in images])

    def call(self, tool, **arguments):
        return self.use(self._host.call(tool, arguments))

    def finish(self, reply):
        self._replies.put(reply)
        assert self.process.wait(PATIENCE_SECONDS) == 0, self._output.read_text()


@dataclass
class Sandbox:
    name: str
    project: Path
    home: Path
    variables: dict
    model: object
    keeper: subprocess.Popen
    config: Path | None = None

    def _start(self, command, variables, **options):
        enter = ["nsenter", f"--target={self.keeper.pid}", "--user", "--net", "--preserve-credentials"]
        options |= {"env": self.variables | variables, "cwd": self.project, "stdin": subprocess.DEVNULL}
        return subprocess.Popen([*enter, *map(str, command)], start_new_session=True, **options)

    def seehear(self, *words):
        """Run a command as the user of this home, and return its `--json`."""
        with self._start([*SEEHEAR, *words, "--json"], {}, stdout=subprocess.PIPE) as process:
            printed = process.stdout.read()
        assert process.returncode == 0, printed
        return json.loads(printed)

    @contextmanager
    def conversation(self, prompt, *options):
        host, output = REAL_HOSTS[self.name], self.home / "output.txt"
        words, variables = host.start(self.model.address, self.home)
        agent = Agent(host, self.model, output)
        command = [install(self.name), *options, *words, prompt]
        with output.open("w") as file, self._start(command, variables, stdout=file, stderr=file) as agent.process:
            try:
                agent.await_request(1)
                yield agent
                agent.finish(Say("That was all.", reasoning="Nothing is left to do."))
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(agent.process.pid, signal.SIGKILL)


@contextmanager
def sandbox(name, project, **variables):
    """A user who has installed the host and connected it. Nothing else of this machine's environment gets in."""
    need_programs("unshare", "nsenter")
    install(name)
    home = project.with_name("user")
    (home / "tmp").mkdir(parents=True)
    path = os.pathsep.join([str(Path(shutil.which("node") or "/bin/node").parent), os.defpath])
    variables |= {"HOME": str(home), "TMPDIR": str(home / "tmp"), "PATH": path, "LANG": "C.UTF-8"}
    variables |= {setting: os.environ[setting] for setting in _SAFE_SETTINGS}
    command = ["unshare", "--map-root-user", "--net", sys.executable, "-c", _KEEPER]
    ours, theirs = socket.socketpair()
    with subprocess.Popen(command, stdin=theirs, stderr=subprocess.PIPE, text=True) as keeper, ours:
        theirs.close()
        if not (listeners := socket.recv_fds(ours, 1, 1)[1]):
            pytest.skip(f"a network with only loopback cannot be made here: {keeper.stderr.read()}")
        with serving_model(socket.socket(fileno=listeners[0])) as model:
            box = Sandbox(name, project, home, variables, model, keeper)
            box.config = Path(box.seehear("connect", name)["path"])
            yield box
