"""Telling the person at the machine, by a desktop notification, that the screen or sound is being captured."""

import os
import subprocess
import sys
import threading
from typing import Any

from seehear.diagnostics import tolerate

RECORDING_TITLE = "seehear is recording"
LISTENING_TITLE = "seehear is listening"
WATCHING_TITLE = "seehear is watching"

_SHOWN_MILLISECONDS = 4000
_TIMEOUT_SECONDS = 10
_CRITICAL = {"urgency": ("y", 2)}

# Both scripts take the words from their environment, so that a window's title is never run as code.
_APPLE_SCRIPT = """
set variables to current application's NSProcessInfo's processInfo()'s environment()
set heading to (variables's objectForKey:"NOTIFICATION_TITLE") as text
display notification ((variables's objectForKey:"NOTIFICATION_BODY") as text) with title heading
"""
# Windows shows toasts only from a registered application, which PowerShell is and Python is not.
_POWERSHELL_SCRIPT = r"""
$ErrorActionPreference = 'Stop';
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime];
$toast = $manager::GetTemplateContent('ToastText02');
$lines = $toast.GetElementsByTagName('text');
$lines.Item(0).InnerText = $env:NOTIFICATION_TITLE;
$lines.Item(1).InnerText = $env:NOTIFICATION_BODY;
$sender = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe';
$manager::CreateToastNotifier($sender).Show([Windows.UI.Notifications.ToastNotification]::new($toast))
"""


def show_notification(title: str, body: str) -> bool:
    """Show a notification, and return whether the desktop took it."""
    with tolerate(OSError, subprocess.SubprocessError):
        if sys.platform == "win32":
            script = " ".join(_POWERSHELL_SCRIPT.split())
            command = ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script]
            _run_script(command, title, body, flags=subprocess.CREATE_NO_WINDOW)
        elif sys.platform == "darwin":
            preamble = 'use framework "Foundation"\nuse scripting additions'
            _run_script(["/usr/bin/osascript", "-e", preamble + _APPLE_SCRIPT], title, body)
        else:
            _notify_over_dbus(title, body)
        return True
    return False


def _run_script(command: list[str], title: str, body: str, flags: int = 0) -> None:
    subprocess.run(
        command,
        env=os.environ | {"NOTIFICATION_TITLE": title, "NOTIFICATION_BODY": body},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_TIMEOUT_SECONDS,
        creationflags=flags,
        check=True,
    )


def _notify_over_dbus(title: str, body: str) -> None:
    from html import escape

    from jeepney import DBusAddress, MessageType, message_bus, new_method_call

    from seehear.jobs.session_bus import open_session_bus

    name = "org.freedesktop.Notifications"
    server = DBusAddress("/org/freedesktop/Notifications", name, name)

    def call(message: object) -> Any:
        with open_session_bus() as bus:
            reply = bus.send_and_get_reply(message, timeout=_TIMEOUT_SECONDS)
        if reply.header.message_type == MessageType.error:
            raise OSError(f"no notification server answers: {reply.body}")
        return reply.body

    # While the screen is shared, Plasma shows only critical notifications, and those stay until they are closed.
    (is_plasma,) = call(message_bus.NameHasOwner("org.kde.plasmashell"))
    hints = _CRITICAL if is_plasma else {}
    markup = escape(body, quote=False)
    arguments: tuple[object, ...] = ("seehear", 0, "media-record", title, markup, [], hints, _SHOWN_MILLISECONDS)
    shown = call(new_method_call(server, "Notify", "susssasa{sv}i", arguments))

    def close() -> None:
        with tolerate(OSError):
            call(new_method_call(server, "CloseNotification", "u", shown))

    if is_plasma:
        threading.Timer(_SHOWN_MILLISECONDS / 1000, close).start()
