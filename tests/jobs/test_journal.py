import json

from seehear.jobs.journal import Job, JournalNote
from seehear.screen.jobs.entries import UploadChunk, UploadRequest


def test_line_that_is_half_written_is_read_once_whole_and_a_torn_one_spoils_no_other(tmp_path):
    job = Job.create(tmp_path, "rec", UploadRequest(title=""))
    line = b"\n" + JournalNote(time=1, text="first").model_dump_json().encode()

    with (job.folder / "journal.jsonl").open("ab", buffering=0) as file:
        file.write(line[:20])
        assert list(job.read(JournalNote)) == []
        file.write(line[20:])
        assert [note.text for note in job.read(JournalNote)] == ["first"]
        file.write(b'\n[1]\n{"kind": "note"}\n\xff' + line[:20])
    job.write(JournalNote(time=2, text="second"))

    assert [note.text for note in job.read(JournalNote)] == ["first", "second"]


def test_each_line_is_parsed_once_however_often_the_journal_is_read(tmp_path, monkeypatch):
    parsed = []
    monkeypatch.setattr(json, "loads", lambda line, loads=json.loads: parsed.append(line) or loads(line))
    job = Job.create(tmp_path, "rec", UploadRequest(title=""))

    for count in range(200):
        job.write(UploadChunk(count=count, total_bytes=0))
        assert job.last(UploadChunk).count == count

    assert len(parsed) == 201
