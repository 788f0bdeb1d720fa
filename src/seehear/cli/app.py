"""The tree of commands, the two that serve until they are stopped, and how a run ends."""

import io
import json
import os
import sys
from typing import Annotated, NoReturn

from cyclopts import App, CycloptsError, Parameter

import seehear
from seehear.cli.commands import build_command
from seehear.diagnostics import start_logging
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.locations import resolve_path
from seehear.operations import all_tools
from seehear.text.quoting import one_line

_GROUP_HELP = {
    "cache": "Show and clear what seehear has stored.",
    "config": "Show and change settings.",
    "live": "Transcribe the microphone and the system's sound as it happens.",
    "record": "Record the screen to a video in the background.",
    "replay": "List, show, export, import and rerun agents' conversations.",
    "screen": "Capture, watch and record the screen.",
    "setup": "Show or install the models, and check the display, the vision endpoint and the connected agents.",
    "skill": "Turn a screen recording into an agent skill.",
    "transcript": "Name speakers, correct words, and remember voices.",
    "watch": "Watch the screen for change in the background.",
}

Switch = Annotated[bool, Parameter(negative=False, show_default=False)]


def build_app(first_word: str = "") -> App:
    """Build the commands that start with `first_word`, or all if none does. Building all slows a short run."""
    app = App(name="seehear", help="Eyes and ears for AI agents, on your own machine.", version=seehear.__version__)
    known = [operation for tool in all_tools().values() for operation in tool.operations.values() if operation.command]
    is_named = any(operation.command_words[0] == first_word for operation in known)
    for tool in all_tools().values():
        for action, operation in tool.operations.items():
            if not operation.command or (is_named and operation.command_words[0] != first_word):
                continue
            *path, name = operation.command_words
            group = app
            for word in path:
                if word not in group:
                    group.command(App(name=word, help=_GROUP_HELP[word]))
                group = group[word]
            command = build_command(tool, action)
            group.command(command, name=name)
            if action and action == tool.default_action:
                group.default(command)
    app.command(mcp)
    app.command(ui)
    return app


def run(app: App, arguments: list[str] | None) -> NoReturn:
    """Run the command that `arguments` name, and exit with its code."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["--verbose"]:
        arguments = [*arguments[1:], "--verbose"]
    _prepare_streams()
    try:
        sys.exit(app(arguments, print_error=False, exit_on_error=False, result_action="return_value"))
    except CycloptsError as error:
        _fail(UsageError(ErrorCode.USAGE, f"{error} See --help."), arguments)
    except SeehearError as error:
        _fail(error, arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)


def _prepare_streams() -> None:
    start_logging()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows defaults to a code page that drops most scripts, and its reader expects UTF-8.
            keep_encoding = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if keep_encoding else "utf-8", errors="backslashreplace")


def _fail(error: SeehearError, arguments: list[str]) -> NoReturn:
    if "--json" in arguments:
        print(json.dumps({"status": "failed", "error": {"code": error.code, "message": error.message}}))
    print(f"seehear: {one_line(error.message)}", file=sys.stderr)
    sys.exit(2 if isinstance(error, UsageError) else 1)


def mcp(*, http: Switch = False, port: int = 0, project: str = "") -> None:
    """Serve the tools to an agent over MCP, on stdin and stdout.

    Args:
        http: Serve streamable HTTP on this machine instead, behind a token.
        port: The port for --http. 0 is any free one.
        project: The folder that the agent works in, if it starts the server elsewhere.
    """
    if port and not http:
        raise UsageError(ErrorCode.USAGE, "--port needs --http.")
    # An editor with no folder open leaves its placeholder as it stands.
    if project and not project.startswith("${"):
        if not (folder := resolve_path(project)).is_dir():
            raise UsageError(ErrorCode.BAD_PATH, f"--project must be a folder, and {folder} is none.")
        os.chdir(folder)
    if http:
        from seehear.mcp.http import serve_http

        serve_http(port)
    else:
        from seehear.mcp.stdio import serve_stdio

        serve_stdio()


def ui(
    *,
    port: int = 0,
    open_browser: Annotated[bool, Parameter(name="--open", negative="--no-open")] = True,
    as_json: Annotated[Switch, Parameter(name="--json")] = False,
) -> None:
    """Open the local web page: library, conversations, recordings and settings.

    Args:
        port: The port on this machine. 0 is any free one.
        open_browser: Open the page in the default browser.
        as_json: Print the address as one line of JSON.
    """
    from seehear.web.app import serve_page

    def announce(url: str) -> None:
        line = json.dumps({"status": "complete", "url": url}) if as_json else f"seehear is at {url}\nCtrl+C stops it."
        print(line, flush=True)

    serve_page(port, open_browser, on_ready=announce)
