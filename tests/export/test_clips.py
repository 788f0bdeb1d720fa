import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import seehear
from seehear import SeehearError
from seehear.export.clips.fonts import choose_fonts, find_direction, lay_out
from tests.support.exports import frames_of, samples_of, seconds_of, write_sidecar
from tests.support.media import make_audio, make_video, marker_corner, pixels_of, stamp_of, stamped, tone
from tests.support.page import chromium
from tests.support.shared import corpus, need_font

RATE = 16000


def beep_at(time, seconds):
    samples = np.zeros(round(seconds * RATE), np.float32)
    samples[round(time * RATE) :][: RATE // 5] = tone(0.2)
    return samples


def onset_of(path):
    samples, rate = samples_of(path)
    return np.argmax(np.abs(samples[0]) > 0.1) / rate


def pitch_of(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


@pytest.mark.parametrize(("name", "first_timestamp"), [("a.mp4", 0), ("a.mkv", 7), ("a.webm", 0), ("a.ts", 600)])
def test_a_clip_has_exactly_its_frames_and_its_audio_in_step(tmp_path, name, first_timestamp):
    video = make_video(tmp_path / name, seconds=5, audio=beep_at(3, 5), start=first_timestamp)
    shown = [stamp_of(frame["path"]) for frame in seehear.video_frames(video, at=[2.35, 3.85]).data["frames"]]
    offset = seehear.video_frames(video, at=[3.08]).data["frames"][0]["time"] - 3

    result = seehear.video_export(video, tmp_path / "clip.mp4", start=2.35, end=3.85 + 0.001)

    frames = frames_of(result.data["path"])
    stamps = [stamp_of(image) for _, image in frames]
    assert stamps == pytest.approx(np.arange(shown[0], shown[1] + 0.05, 0.1))
    assert frames[0][0] == 0
    assert frames[stamps.index(3)][0] == pytest.approx(0.65 + offset, abs=0.002)
    assert onset_of(result.data["path"]) == pytest.approx(frames[stamps.index(3)][0], abs=0.02)
    assert seconds_of(result.data["path"]) == pytest.approx(1.5, abs=0.01)


def test_a_clip_runs_across_the_seam_of_joined_recordings(tmp_path):
    first = make_video(tmp_path / "1.ts", audio=beep_at(0.1, 2))
    second = make_video(tmp_path / "2.ts", audio=beep_at(0.5, 2), draw=lambda time: stamped(10 + time))
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    seehear.video_export(tmp_path / "both.ts", tmp_path / "clip.mp4", start=1.5, end=3.2)
    times = {stamp_of(image): time for time, image in frames_of(tmp_path / "clip.mp4")}
    assert {1.8, 1.9, 10, 10.1} < times.keys()
    assert onset_of(tmp_path / "clip.mp4") == pytest.approx(times[10.5], abs=0.02)


def test_a_range_on_frame_times_holds_its_first_frame_and_not_its_last(tmp_path):
    video = make_video(tmp_path / "a.mp4", fps=30)
    seehear.video_export(video, tmp_path / "clip.mp4", start=0.333, end=0.667)
    stamps = [stamp_of(image) for _, image in frames_of(tmp_path / "clip.mp4")]
    assert stamps == [round(number / 30, 2) for number in range(10, 20)]


def test_a_clip_of_odd_video_plays_in_a_browser(tmp_path):
    video = make_video(tmp_path / "a.mkv", size=(321, 241), audio=True, codec_fields={"pix_fmt": "yuv444p"})
    clip = tmp_path / "clip.mp4"
    seehear.video_export(video, clip)
    with av.open(str(clip)) as container:
        picture = container.streams.video[0].codec_context
        assert (picture.name, picture.pix_fmt, picture.width, picture.height) == ("h264", "yuv420p", 320, 240)
        assert container.streams.audio[0].codec_context.name == "aac"
    assert clip.read_bytes().index(b"moov") < clip.read_bytes().index(b"mdat")
    with chromium() as browser:
        page = browser.new_page()
        page.goto(clip.as_uri())
        page.wait_for_function("document.querySelector('video').readyState >= 3")
        played = page.eval_on_selector("video", "video => [video.videoWidth, video.videoHeight, video.duration]")
    assert played == pytest.approx([320, 240, 2], abs=0.15)


@pytest.mark.parametrize(("rotation", "mirror"), [(90, False), (180, False), (270, False), (0, True), (90, True)])
def test_a_rotated_video_is_stored_upright(tmp_path, rotation, mirror):
    video = make_video(tmp_path / "a.mp4", seconds=0.3, rotation=rotation, mirror=mirror)
    still = pixels_of(seehear.video_frames(video, at=[0]).data["frames"][0]["path"])
    seehear.video_export(video, tmp_path / "clip.mp4")
    image = frames_of(tmp_path / "clip.mp4")[0][1]
    assert marker_corner(image) == marker_corner(Image.fromarray(still))
    assert np.abs(pixels_of(image).astype(int) - still).mean() < 6


@pytest.mark.parametrize("name", ["hlg10-color-test.mp4", "hdr10-av1.mp4"])
def test_hdr_gets_the_colours_of_its_stills(tmp_path, name):
    video = corpus(f"video/phone/{name}")
    seehear.video_export(video, tmp_path / "clip.mp4", end=0.1, width=240)
    clip = seehear.video_frames(tmp_path / "clip.mp4", at=[0]).data["frames"][0]["path"]
    with Image.open(seehear.video_frames(video, at=[0]).data["frames"][0]["path"]) as still:
        expected = pixels_of(still.resize(pixels_of(clip).shape[1::-1]))
    assert np.abs(pixels_of(clip).astype(int) - expected).mean() < 5


def test_a_screen_that_stands_still_keeps_its_times_and_its_length(tmp_path):
    video = make_video(tmp_path / "a.mkv", times=[0, 0.1, 4, 4.1, 4.2, 12])
    seehear.video_export(video, tmp_path / "clip.mp4", start=2, end=7.5)
    firsts = {stamp_of(image): time for time, image in reversed(frames_of(tmp_path / "clip.mp4"))}
    assert firsts == {0.1: 0, 4: 2, 4.1: 2.1, 4.2: 2.2}
    assert seconds_of(tmp_path / "clip.mp4") == pytest.approx(5.5, abs=0.01)


def test_interlaced_video_keeps_its_times(tmp_path):
    video = make_video(tmp_path / "a.mp4", codec_options={"flags": "+ildct+ilme"})
    seehear.video_export(video, tmp_path / "clip.mp4", start=1, end=1.3)
    assert [(time, stamp_of(image)) for time, image in frames_of(tmp_path / "clip.mp4")] == [
        (0, 1),
        (0.1, 1.1),
        (0.2, 1.2),
    ]


def test_a_gif_is_narrow_loops_and_lasts_as_long_as_its_range(tmp_path):
    video = make_video(tmp_path / "a.mp4", size=(960, 240), fps=50, audio=True)
    seehear.video_export(video, tmp_path / "clip.gif", start=0.5, end=1.5)
    with Image.open(tmp_path / "clip.gif") as gif:
        frames = [(frame.info["duration"], stamp_of(frame.convert("RGB"))) for frame in ImageSequence.Iterator(gif)]
        assert (gif.size, gif.info["loop"]) == ((640, 160), 0)
    assert sum(duration for duration, _ in frames) == 1000
    assert 10 <= len(frames) <= 16
    assert frames[0][1] == 0.5


@pytest.mark.parametrize("suffix", ["wav", "mp3", "m4a", "mp4"])
def test_audio_is_cut_to_the_sample(tmp_path, suffix):
    audio = make_audio(tmp_path / "a.flac", beep_at(3, 5))
    clip = tmp_path / f"clip.{suffix}"
    seehear.video_export(audio, clip, start=2.5, end=4)
    samples, rate = samples_of(clip)
    assert onset_of(clip) == pytest.approx(0.5, abs=0.005)
    assert samples.shape[1] / rate == pytest.approx(1.5, abs=0 if suffix == "wav" else 0.07)


def write_tracks(path, *tracks, rate=RATE):
    with av.open(str(path), "w") as output:
        streams = [output.add_stream("flac", rate, layout=layout) for layout, _ in tracks]
        for stream, (layout, samples) in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples.T.reshape(1, -1).copy(), "flt", layout)
            frame.sample_rate = rate
            frame.pts = 0
            output.mux([*stream.encode(frame), *stream.encode()])
    return path


def test_the_audio_track_can_be_chosen(tmp_path):
    medium = write_tracks(tmp_path / "a.mka", ("mono", tone(1, 300)), ("mono", tone(1, 900)))
    first = seehear.video_export(medium, tmp_path / "1.wav")
    seehear.video_export(medium, tmp_path / "2.wav", audio_track=2)
    assert [pitch_of(samples_of(tmp_path / f"{number}.wav")[0][0], RATE) for number in (1, 2)] == [300, 900]
    assert "Audio track 1 of 2" in first.text
    with pytest.raises(SeehearError, match="no audio track 3: it has 2"):
        seehear.video_export(medium, tmp_path / "3.wav", audio_track=3)


def test_surround_speech_at_a_studio_rate_reaches_both_sides_of_an_mp3(tmp_path):
    channels = np.zeros((6, 96000), np.float32)
    channels[2] = tone(1, 500, 96000)
    seehear.video_export(write_tracks(tmp_path / "a.mka", ("5.1", channels), rate=96000), tmp_path / "clip.mp3")
    samples, rate = samples_of(tmp_path / "clip.mp3")
    assert [pitch_of(side, rate) for side in samples] == pytest.approx([500, 500], abs=2)


def test_a_recording_that_changes_shape_is_boxed_and_not_stretched(tmp_path):
    wide = make_video(tmp_path / "wide.h264", seconds=1)
    tall = make_video(tmp_path / "tall.h264", seconds=1, draw=lambda time: Image.new("RGB", (120, 240), "white"))
    (tmp_path / "both.h264").write_bytes(wide.read_bytes() + tall.read_bytes())
    seehear.video_export(tmp_path / "both.h264", tmp_path / "clip.mp4")
    row = pixels_of(frames_of(tmp_path / "clip.mp4")[-1][1])[120, :, 0]
    assert np.flatnonzero(row > 128).tolist() == list(range(100, 220))


def blue(time):
    return Image.new("RGB", (640, 360), (40, 80, 160))


def ink_of(image):
    return pixels_of(image).min(axis=2) > 200


def test_burnt_subtitles_show_at_the_foot_while_they_are_said_even_on_a_still_screen(tmp_path):
    video = make_video(tmp_path / "a.mkv", times=[0, 8], draw=blue)
    write_sidecar(video, (2.5, 3.25, "Hello there"))
    seehear.video_export(video, tmp_path / "clip.mp4", start=2, end=4, burn_subtitles=True)
    frames = frames_of(tmp_path / "clip.mp4")
    assert [(time, bool(ink_of(image).any())) for time, image in frames] == [(0, False), (0.5, True), (1.25, False)]
    assert not ink_of(frames[1][1])[:270].any()
    assert pixels_of(frames[1][1])[10, 10] == pytest.approx((40, 80, 160), abs=4)


@pytest.mark.parametrize("suffix", ["mp4", "gif"])
def test_burnt_chinese_and_english_can_be_read(tmp_path, suffix):
    need_font("NotoSansCJK-Regular.ttc", 20)
    video = make_video(tmp_path / "a.mp4", seconds=0.5, draw=blue)
    write_sidecar(video, (0, 0.5, "缓存命中率很高\nThe cache works"))
    clip = seehear.video_export(video, tmp_path / f"clip.{suffix}", burn_subtitles=True).data["path"]
    assert seehear.video_frames(clip, at=[0.2], ocr=True).data["frames"][0]["text"] == "缓存命中率很高\nThe cache works"


@pytest.mark.parametrize(("position", "rows"), [("top", (0, 120)), ("middle", (120, 240)), ("bottom", (240, 360))])
def test_burnt_subtitles_take_a_position_and_a_size_and_a_long_row_wraps(tmp_path, position, rows):
    video = make_video(tmp_path / "a.mp4", seconds=0.5, draw=blue)
    write_sidecar(video, (0, 0.5, "A finished line that is far too long for one row at this size"))
    seehear.video_export(video, tmp_path / "clip.mp4", burn_subtitles=True, font_size=30, position=position)
    inked = ink_of(frames_of(tmp_path / "clip.mp4")[0][1]).any(axis=1).nonzero()[0]
    assert rows[0] < inked[0] < inked[-1] - 60 < rows[1] - 60


@pytest.mark.parametrize(
    ("row", "from_the_left"),
    [
        ("שלום 世界 עולם!", ["עולם!", "世界", "שלום"]),
        ("世界 שלום עולם", ["שלום עולם", "世界"]),
        ("世界你好啊 של", ["世界你好啊", "של"]),
    ],
)
def test_a_row_in_two_fonts_is_burnt_in_its_own_direction(row, from_the_left):
    need_font("NotoSansCJK-Regular.ttc", 20)
    need_font("DejaVuSans.ttf", 20)
    runs = lay_out(row, choose_fonts(row, 20), find_direction(row))
    assert [run.text.strip() for run in runs] == from_the_left


def test_characters_that_no_font_has_are_named_and_latin_needs_no_installed_font(tmp_path, monkeypatch):
    video = make_video(tmp_path / "a.mp4", seconds=1, draw=blue)
    write_sidecar(video, (0, 0.5, "Plain words"), (0.5, 1, "缓存"))
    monkeypatch.setattr("seehear.export.clips.fonts._list_font_folders", list)
    seehear.video_export(video, tmp_path / "latin.mp4", end=0.5, burn_subtitles=True)
    assert ink_of(frames_of(tmp_path / "latin.mp4")[0][1]).any()
    with pytest.raises(SeehearError, match="存缓") as caught:
        seehear.video_export(video, tmp_path / "clip.mp4", burn_subtitles=True)
    assert caught.value.code == "no_font"
    assert not (tmp_path / "clip.mp4").exists()


def test_a_damaged_stretch_makes_the_clip_partial(tmp_path):
    video = make_video(tmp_path / "a.mp4", seconds=4, gop=10, draw=stamped)
    with av.open(str(video)) as container:
        packet = list(container.demux())[20]
    content = bytearray(video.read_bytes())
    content[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    video.write_bytes(content)
    result = seehear.video_export(video, tmp_path / "clip.mp4")
    assert result.status == "partial"
    assert "damaged at 0:02" in result.data["missing"][0]["reason"]
    assert seconds_of(tmp_path / "clip.mp4") == pytest.approx(4, abs=0.01)
