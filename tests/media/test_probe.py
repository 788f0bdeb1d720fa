import pytest

from seehear import SeehearError
from seehear.media.probe import Chapter, probe
from tests.support.library import write_subtitles
from tests.support.media import make_audio, make_video
from tests.support.shared import corpus


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    return path


def test_streams_and_chapters_are_listed(tmp_path):
    chapters = [(0, 1.5, "开场"), (1.5, 2, "End")]
    info = probe(make_video(tmp_path / "a.mkv", audio=True, subtitles={"chi": [(0, 1, "x")]}, chapters=chapters))
    assert [(stream.type, stream.codec, stream.language) for stream in info.streams] == [
        ("video", "h264", None),
        ("audio", "aac", None),
        ("subtitle", "subrip", "chi"),
    ]
    assert info.chapters == (Chapter(0, 1.5, "开场"), Chapter(1.5, 2, "End"))
    assert (info.video.frame_rate, info.audio.sample_rate, info.damage) == (10, 16000, None)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.m4a", "a.ogg", "a.webm"])
def test_sound_files_have_their_length_and_no_video(tmp_path, name):
    info = probe(make_audio(tmp_path / name, seconds=3))
    assert (info.duration, info.video, info.damage) == (pytest.approx(3, abs=0.15), None, None)


@pytest.mark.parametrize(("name", "options"), [("a.mkv", {}), ("a.mp4", {"movflags": "faststart"})])
def test_a_file_cut_short_lasts_as_long_as_its_data(tmp_path, name, options):
    info = probe(cut(make_video(tmp_path / name, seconds=20, audio=True, size=(160, 96), format_options=options), 0.5))
    assert 7 < info.duration < 11
    assert "should last 0:20" in info.damage


def test_a_changed_file_is_probed_anew(tmp_path):
    assert probe(make_video(tmp_path / "a.mp4", seconds=1)).duration == 1
    assert probe(make_video(tmp_path / "a.mp4", seconds=2)).duration == 2


def test_cover_art_is_not_the_video():
    song, film = probe(corpus("video/odd/bear-id3.mp3")), probe(corpus("video/odd/h264-with-cover.mp4"))
    assert (song.video, [stream.type for stream in song.streams]) == (None, ["audio", "cover"])
    assert (film.video.codec, film.video.width) == ("h264", 640)


def test_a_browser_recording_without_a_duration_is_measured():
    assert probe(corpus("video/mediarecorder/chrome57.webm")).duration == pytest.approx(7.6, abs=0.1)


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile 'real.ts'\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nreal.ts\n#EXT-X-ENDLIST\n",
        '<?xml version="1.0"?><MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011">'
        "<BaseURL>real.ts</BaseURL></MPD>",
    ],
)
@pytest.mark.parametrize("name", ["posing.mp4", "posing.m3u8"])
def test_a_playlist_reads_no_other_file(tmp_path, script, name):
    make_video(tmp_path / "real.ts")
    (tmp_path / name).write_text(script)
    with pytest.raises(SeehearError) as refusal:
        probe(tmp_path / name)
    assert refusal.value.code == "not_media"


def test_subtitles_are_not_called_a_damaged_video(tmp_path):
    with pytest.raises(SeehearError, match="It holds subtitles"):
        probe(write_subtitles(tmp_path / "talk.srt", [(0, 1, "Hello.")]))
