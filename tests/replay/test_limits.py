"""Files past a limit, read by a process that has 1 GB of memory and 20 s of processor time."""

import os

import pytest
import zstandard

from tests.support.interfaces import cli
from tests.support.logs import dsh_prompt, dsh_rows, jsonl, saved

resource = pytest.importorskip("resource")

MB = 1 << 20
HEAD = jsonl(dsh_rows("s", [dsh_prompt("First")]))
TAIL = jsonl(list(dsh_rows("s", [dsh_prompt("Last")]))[1:])
PACK_START = b'{"format": "dsh-replay-pack", "version": 1, "meta": {}, "items": '


def capped(*words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1024 * MB, 1024 * MB))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return cli("replay", *words, preexec_fn=cap)


def refusal(*words):
    done = capped(*words)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("name", "start", "size", "cause"),
    [("a.jsonl", HEAD, 4097 * MB, "over 4,096 MB"), ("a.replay.json", PACK_START, 257 * MB, "over 256 MB")],
    ids=["log", "pack"],
)
def test_a_file_that_is_too_large_is_refused(tmp_path, name, start, size, cause):
    os.truncate(path := saved(tmp_path / name, start), size)
    assert cause in refusal("show", path)


def test_a_small_log_that_unpacks_to_gigabytes_is_refused(tmp_path):
    content = zstandard.compress(HEAD) + zstandard.compress(b"x" * 16 * MB) * 512
    assert "unpacks to over" in refusal("show", saved(tmp_path / "a.jsonl.zstd", content))


@pytest.mark.parametrize(
    ("items", "cause"),
    [(lambda: b"[" * 100_000, "nested over 200 deep"), (lambda: b"[" + b"{}," * 20_000_000, "over 5,000,000 values")],
    ids=["deep", "wide"],
)
def test_a_pack_that_would_exhaust_the_parser_is_refused(tmp_path, items, cause):
    assert cause in refusal("import", saved(tmp_path / "a.replay.json", PACK_START + items()))


def test_a_line_past_a_limit_costs_that_line_alone(tmp_path):
    content = HEAD + b"x" * 65 * MB + b"\n" + b"[" * 100_000 + b"\n" + TAIL
    shown = capped("show", saved(tmp_path / "a.jsonl", content)).stdout
    assert "#1 user: Last" in shown
    assert "line 3 is over 64 MB, and 1 more" in shown


def test_a_large_file_that_is_no_log_is_refused_early(tmp_path):
    assert "reading stopped after 10,000" in refusal("show", saved(tmp_path / "a.txt", b"a,b\n" * 4_000_000))


def test_a_pipe_is_refused_rather_than_waited_on(tmp_path):
    os.mkfifo(tmp_path / "a.jsonl")
    assert "pipe" in refusal("show", tmp_path / "a.jsonl")
