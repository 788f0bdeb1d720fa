"""Opening the page without putting its token on a command line, which every user of the machine can read."""

import html
import secrets
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.settings import data_dir

_REDIRECT_SECONDS = 120
_REDIRECT = (
    '<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0;url={url}">'
    '<title>seehear</title><a href="{url}">seehear</a>\n'
)


@contextmanager
def open_in_browser(url: str) -> Iterator[None]:
    """Open a file that only this user can read and that redirects to `url`. It is deleted soon after."""
    path = _choose_folder() / f"seehear-{secrets.token_hex(4)}.html"
    write_atomically(path, _REDIRECT.format(url=html.escape(url)), private=True)

    def delete() -> None:
        with tolerate(OSError):
            path.unlink(missing_ok=True)

    expiry = threading.Timer(_REDIRECT_SECONDS, delete)
    expiry.start()
    # Some launchers return only when the browser is closed.
    threading.Thread(target=webbrowser.open, args=(path.as_uri(),), daemon=True).start()
    try:
        yield
    finally:
        expiry.cancel()
        delete()


def _choose_folder() -> Path:
    # Ubuntu's browsers are snaps, which can read neither hidden folders nor the system's temporary one.
    has_snap_browser = any((Path.home() / "snap" / name).is_dir() for name in ("firefox", "chromium"))
    return Path.home() if has_snap_browser else data_dir()
