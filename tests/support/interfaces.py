"""Driving seehear as its users do."""

import json
import os
import subprocess
import sys
import time

SEEHEAR = [sys.executable, "-m", "seehear"]


def cli(*words, **options):
    """Run the command, and return the finished process with its output as text."""
    options = {"encoding": "utf-8", "input": "", **options}
    return subprocess.run([*SEEHEAR, *map(str, words)], capture_output=True, check=False, **options)


def cli_json(*words, **options):
    done = cli(*words, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def mcp_client(cwd=None, **options):
    """`async with mcp_client() as client`: the official client on a real `seehear mcp`, in today's environment."""
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(command=SEEHEAR[0], args=[*SEEHEAR[1:], "mcp"], env=dict(os.environ), cwd=cwd)
    return Client(server, **options)


def text_of(reply):
    return "\n".join(block.text for block in reply.content if block.type == "text")


def wait_for(condition, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the awaited event did not come"
        time.sleep(0.05)
    return value
