import pytest

from seehear.context import Caller
from seehear.jobs.journal import Job
from seehear.live.alerts import Alerts
from seehear.live.records import Awaited, Said, Utterance
from seehear.notices import pending_notices
from seehear.speech.transcript import Word


@pytest.fixture
def job(tmp_path):
    return Job.create(tmp_path, "live", Awaited(words=("Ann",), time=10, caller=Caller(session="one")))


def list_events(job, *hearings):
    """The times of the events after "Ann" is heard at each time, with each confidence."""
    alerts = Alerts(job)
    for time, confidence in hearings:
        heard = [Utterance((Word(time - 0.3, time, "Ask"), Word(time, time + 0.3, "Ann.", confidence)), "en", "", ())]
        alerts.check(heard, heard)
    return [said.time for said in job.read(Said)]


def test_each_saying_since_the_request_wakes_once_and_with_none_of_its_words(job):
    assert list_events(job, (2, 0.9), (20, 0.9), (20.1, 0.9), (30, None), (19.8, 0.9)) == [20, 30]
    assert [(one.session, "Ann" in one.wake_text) for one in pending_notices()] == [("one", False)] * 2
    assert job.last(Said).text == "Ask Ann."


def test_a_word_that_hardly_fits_counts_only_once_it_is_heard_there_twice(job):
    assert list_events(job, (20, 0.01), (25, 0.01), (30, 0.01), (25.1, 0.01)) == [25.1]
