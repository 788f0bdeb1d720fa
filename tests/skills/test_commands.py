import pytest

from seehear.skills.commands import mend_command


@pytest.mark.parametrize(
    ("read", "typed"),
    [
        ("1s -1", "ls -l"),
        ("1s -1a /tmp/1", "ls -la /tmp/1"),
        ("cat a1 | wc -1", "cat a1 | wc -l"),
        ("cd src && Is", "cd src && ls"),
        ("ech0 'a; 1s -1'", "echo 'a; 1s -1'"),
        ("tai1 -1 log", "tail -1 log"),
    ],
)
def test_digits_that_stand_for_letters_are_put_right(read, typed):
    assert mend_command(read) == typed


@pytest.mark.parametrize("command", ["ls -1", "head -1 notes", "sha1sum a", "11", "make 2>&1", "echo it's", ""])
def test_a_command_that_may_be_right_is_left_alone(command):
    assert mend_command(command) == command
