"""A strict stand-in for `/audio/transcriptions`, to be served by `loopback_internet`."""

import email
import io
import wave

import numpy as np

from tests.support.internet import json_reply


class SpeechServer:
    """It hears `Chunk 1.`, `Chunk 2.` and so on, half a second in, unless `rule(fields)` returns another reply."""

    def __init__(self):
        self.fields, self.sounds = [], []
        self.rule = lambda fields: None

    def __call__(self, request):
        form = email.message_from_bytes(f"Content-Type: {request.headers['Content-Type']}\n\n".encode() + request.body)
        parts = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        with wave.open(io.BytesIO(parts.pop("file"))) as audio:
            assert (audio.getframerate(), audio.getnchannels(), parts["model"]) == (16000, 1, b"whisper-1")
            samples = np.frombuffer(audio.readframes(audio.getnframes()), "<i2")
        self.fields.append({name: value.decode() for name, value in parts.items()})
        if reply := self.rule(self.fields[-1]):
            return reply
        self.sounds.append(samples / 32768)
        segment = {"start": 0.5, "end": 1.5, "text": f" Chunk {len(self.sounds)}."}
        return json_reply({"language": "english", "text": segment["text"], "segments": [segment]})
