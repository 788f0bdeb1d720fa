"""The `seehear` command."""

import atexit
import gc
import sys
from typing import NoReturn


def main(arguments: list[str] | None = None) -> NoReturn:
    # Imports make many objects and little garbage. Searching them, then and at exit, slows a short command.
    gc.disable()
    from seehear.cli.app import build_app, run
    from seehear.heap import share_one_heap

    share_one_heap()
    app = build_app(next(iter(sys.argv[1:] if arguments is None else arguments), ""))
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    run(app, arguments)
