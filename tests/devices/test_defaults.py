"""Devices on which the SoundCard library fails, as its source shows. The library is stood in for."""

from types import SimpleNamespace

import pytest

from seehear import SeehearError
from seehear.devices import defaults
from seehear.devices.__main__ import _relay_device


class Headset:
    """On Windows, one whose format record has 18 bytes."""

    id = name = "Headset"
    isloopback = False

    @property
    def channels(self):
        raise AssertionError

    def recorder(self, *_, **__):
        return self.channels


class AbsentMicrophone:
    """The default input of a Mac that has none."""

    isloopback = False

    @property
    def name(self):
        raise AssertionError("Core Audio does not have the requested property")


def library_with(microphone):
    return SimpleNamespace(default_microphone=lambda: microphone)


@pytest.mark.parametrize(
    ("microphone", "words"),
    [
        (Headset(), "Headset cannot be read: its format"),
        (AbsentMicrophone(), "There is no microphone"),
    ],
)
def test_check_and_listener_both_name_the_fault(microphone, words, monkeypatch):
    monkeypatch.setattr(defaults, "load_soundcard", lambda: library_with(microphone))

    check = defaults._check_source("microphone")

    assert (check.ready, words in check.detail) == (False, True)
    with pytest.raises(SeehearError, match=words):
        _relay_device(library_with(microphone), "microphone", print)
