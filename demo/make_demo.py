"""Make demo.mp4: two synthetic voices over four slides.

Run it in an environment of its own, since seehear does not depend on Piper:

    uv run --no-project --with piper-tts,huggingface-hub,av,pillow demo/make_demo.py

The voices are `en_US-ljspeech-medium` and `en_US-john-medium` from rhasspy/piper-voices. Their model cards
name the training data: the LJ Speech Dataset and LibriVox recordings, both in the public domain.
"""

from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw, ImageFont
from piper import PiperVoice, SynthesisConfig

SIZE = (1280, 720)
FRAME_RATE = 10
SAMPLE_RATE = 22050
PAUSE_SECONDS = 0.7


@dataclass(frozen=True)
class Slide:
    title: str
    points: tuple[str, ...]
    speech: tuple[tuple[str, str], ...]


# "Zanzibar" is shown and never said, so that only the text on screen can find it.
SLIDES = (
    Slide(
        "Weather station launch",
        ("Planning meeting", "Tests, costs and dates"),
        (("ljspeech", "Good morning, everyone. Today we are planning the launch of our new weather station."),),
    ),
    Slide(
        "Field tests",
        ("Battery life: 6 months", "Works in rain and snow", "Codename: Zanzibar"),
        (("john", "Thank you. The first tests went very well, and the battery now lasts for six months."),),
    ),
    Slide(
        "Cost of one station",
        ("Solar panel: $18", "Sensors: $14", "Case: $8"),
        (
            ("ljspeech", "That is good news. How much money will it take to build each one?"),
            ("john", "About forty dollars. The solar panel is still the most expensive part."),
        ),
    ),
    Slide(
        "Next steps",
        ("Call the factory today", "Start shipping in March"),
        (("ljspeech", "Then please call the factory today, and we will start shipping in March."),),
    ),
)


def load_voice(name: str) -> PiperVoice:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json")))


def silence(seconds: float) -> np.ndarray:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def speak(slide: Slide, voices: dict[str, PiperVoice]) -> np.ndarray:
    parts = []
    for name, words in slide.speech:
        parts.append(silence(PAUSE_SECONDS / 2))
        for sentence in voices[name].synthesize(words, SynthesisConfig(length_scale=1.05, volume=0.7)):
            parts += [sentence.audio_float_array, silence(0.15)]
        parts.append(silence(PAUSE_SECONDS / 2))
    sound = np.concatenate(parts)
    return np.pad(sound, (0, -len(sound) % (SAMPLE_RATE // FRAME_RATE)))


def draw(slide: Slide, number: int) -> Image.Image:
    image = Image.new("RGB", SIZE, "#fbfaf7")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, SIZE[0], 190), "#17405c")
    pen.text((90, 95), slide.title, "white", ImageFont.load_default(76), anchor="lm")
    for row, point in enumerate(slide.points):
        middle = 300 + 110 * row
        pen.circle((104, middle), 11, "#e07a2f")
        pen.text((150, middle), point, "#1d2329", ImageFont.load_default(56), anchor="lm")
    pen.text((1210, 670), f"{number} / {len(SLIDES)}", "#6b7580", ImageFont.load_default(30), anchor="rm")
    return image


def main() -> None:
    voices = {name: load_voice(name) for name in ("ljspeech", "john")}
    with av.open(Path(__file__).with_name("demo.mp4"), "w", options={"movflags": "faststart"}) as output:
        video = output.add_stream("libx264", FRAME_RATE, options={"crf": "22", "tune": "stillimage", "g": "50"})
        video.codec_context.width, video.codec_context.height = SIZE
        audio = output.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=2 * SAMPLE_RATE)
        for number, slide in enumerate(SLIDES, 1):
            sound, image = speak(slide, voices), draw(slide, number)
            for _ in range(len(sound) * FRAME_RATE // SAMPLE_RATE):
                output.mux(video.encode(av.VideoFrame.from_image(image)))
            block = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
            block.sample_rate = SAMPLE_RATE
            output.mux(audio.encode(block))
        output.mux(video.encode())
        output.mux(audio.encode())


if __name__ == "__main__":
    main()
