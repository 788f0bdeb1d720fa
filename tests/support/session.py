"""A private Linux login session: its own D-Bus and PipeWire, run by an unprivileged user."""

import os
import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.interfaces import wait_for
from tests.support.shared import need_programs

_NOBODY = 65534
# The bus starts no service by itself, and lets in the tests' user, who may not be its own.
_BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:path={folder}/bus</listen>
  <policy context="default">
    <allow user="*"/> <allow own="*"/> <allow send_destination="*"/> <allow receive_sender="*"/>
  </policy>
</busconfig>"""


class Session:
    """Programs that share a runtime folder and end together."""

    def __init__(self, folder, cleanup):
        self.folder = folder
        self.environment = {
            "PATH": os.defpath,
            "LC_ALL": "C.UTF-8",
            "HOME": str(folder),
            "XDG_RUNTIME_DIR": str(folder),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/no-system-bus",
            "PULSE_SERVER": f"unix:{folder}/pulse/native",
        }
        # sway refuses to run as root.
        self._user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
        self._cleanup = cleanup
        if self._user:
            os.chown(folder, _NOBODY, _NOBODY)

    def spawn(self, *command, as_caller=False, **variables):
        """Start a program, as the session's user unless `as_caller` is set. Its output goes to a log in the folder."""
        with (self.folder / f"{Path(command[0]).name}.log").open("ab") as log:
            process = subprocess.Popen(
                [str(word) for word in command],
                env=self.environment | variables,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **({} if as_caller else self._user),
            )
        self._cleanup.callback(end_process, process)
        return process

    def run(self, *command):
        """Run a program to its end, and return its output."""
        options = {"env": self.environment, "cwd": self.folder, "capture_output": True, "encoding": "utf-8"}
        return subprocess.run([str(word) for word in command], check=False, **options, **self._user).stdout.strip()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        path.chmod(0o644)
        return path

    def await_name(self, name):
        """Wait until a program has taken a name on the bus."""
        ask = ("/", "org.freedesktop.DBus.NameHasOwner", f"string:{name}")
        wait_for(lambda: "true" in self.run("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", *ask))

    def serve(self, name, answer):
        """Stand in for a service on the bus. `answer(method, body)` returns the reply's signature and body."""
        from jeepney import HeaderFields, MessageType, message_bus, new_method_return
        from jeepney.io.blocking import open_dbus_connection

        def reply_to_calls():
            while not done.is_set():
                with suppress(TimeoutError):
                    if (message := bus.receive(timeout=0.1)).header.message_type == MessageType.method_call:
                        reply = answer(message.header.fields[HeaderFields.member], message.body)
                        bus.send(new_method_return(message, *reply))

        bus = self._cleanup.enter_context(open_dbus_connection(self.environment["DBUS_SESSION_BUS_ADDRESS"]))
        bus.send_and_get_reply(message_bus.RequestName(name))
        done = threading.Event()
        self._cleanup.callback(self._cleanup.enter_context(ThreadPoolExecutor(1)).submit(reply_to_calls).result)
        self._cleanup.callback(done.set)

    def start_pipewire(self):
        need_programs("pipewire", "wireplumber")
        self.spawn("pipewire")
        wait_for((self.folder / "pipewire-0").exists)
        # Only the linking policy and the store of default devices, so that no real card or camera is looked for.
        modules = 'load_module("metadata") load_module("default-nodes")'
        self.write(".config/wireplumber/policy.lua.d/05-defaults.lua", modules)
        self.spawn("wireplumber", "-c", "policy.conf")


@contextmanager
def private_session():
    """Run a session bus, with this process's environment pointing at it for the length of the block."""
    need_programs("dbus-daemon", "dbus-send")
    with ExitStack() as cleanup:
        # Not in pytest's folder, which another user cannot enter, and whose name is too long for a socket.
        folder = Path(tempfile.mkdtemp(prefix="seehear-session-", dir="/tmp"))
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        session = Session(folder, cleanup)
        session.spawn("dbus-daemon", "--config-file", session.write("bus.conf", _BUS_CONFIG.format(folder=folder)))
        wait_for((folder / "bus").exists)
        patch = cleanup.enter_context(pytest.MonkeyPatch.context())
        for name in ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS", "PULSE_SERVER"):
            patch.setenv(name, session.environment[name])
        yield session


def end_process(process):
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
