"""A stand-in for Core Graphics that knows only the names and argument counts in PyObjC's own metadata.

PyObjC's macOS wheel is unpacked, not installed, since it cannot load here:

    uv pip install --target .venv/pyobjc --python-platform aarch64-apple-darwin --no-deps pyobjc-framework-Quartz
"""

import ast
import re
import sys
import sysconfig
from functools import cache
from pathlib import Path

import pytest

from tests.support.tiers import leave_out_of_quick_run

_METADATA = "Quartz/CoreGraphics/_metadata.py"
_NESTED_TYPE = re.compile(r"\{[^{}]*\}")


@cache
def _read_metadata():
    """Return the constants and enumerations by name, and each function's number of arguments."""
    leave_out_of_quick_run("needs the package Quartz")
    folders = (Path(sys.prefix) / "pyobjc", Path(sysconfig.get_path("platlib")))
    path = next((folder / _METADATA for folder in folders if (folder / _METADATA).exists()), None)
    if path is None:
        pytest.skip("PyObjC's metadata is not unpacked: see tests/support/quartz.py")
    assignments = [node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.Assign)]
    tables = {node.targets[0].id: node.value for node in assignments}
    values = {name: name for name in re.findall(r"\$(\w+)", tables["constants"].value)}
    values |= {name: int(number) for name, number in re.findall(r"(\w+)@(\d+)\$", tables["enums"].value)}
    signatures = zip(tables["functions"].keys, tables["functions"].values, strict=True)
    return values, {name.value: _count_arguments(facts.elts[0]) for name, facts in signatures}


def _count_arguments(signature):
    """Count the types after the result's in an Objective-C type encoding, such as `iI^I^I`."""
    encoding = next(node.value for node in ast.walk(signature) if isinstance(node, ast.Constant)).decode()
    while _NESTED_TYPE.search(encoding):
        encoding = _NESTED_TYPE.sub("s", encoding)
    return len(encoding.replace("^", "")) - 1


class Quartz:
    """The module. Assign a function to each name that the code under test may call."""

    def __init__(self):
        values, arities = _read_metadata()
        self.__dict__.update(values, _arities=arities)

    def __setattr__(self, name, behaviour):
        arity = self._arities[name]

        def call(*arguments):
            assert len(arguments) == arity, f"{name} takes {arity} arguments"
            return behaviour(*arguments)

        self.__dict__[name] = call

    def knows(self, name):
        return name in self.__dict__ or name in self._arities
