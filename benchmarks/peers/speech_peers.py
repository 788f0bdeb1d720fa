"""Runs in the environment of faster-whisper and sherpa-onnx, and prints turns as JSON.

`words MODEL FILE`, `speakers SEGMENTATION VOICES FILE`, or `describe SEGMENTATION COPY`.
"""

import json
import os
import sys


def words(folder: str, path: str) -> list[dict]:
    from faster_whisper import WhisperModel, decode_audio

    model = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=os.cpu_count())
    segments, _ = model.transcribe(decode_audio(path))
    return [{"start": one.start, "end": one.end, "text": one.text} for one in segments]


def speakers(segmentation: str, voices: str, path: str) -> list[dict]:
    import sherpa_onnx as sherpa
    import soundfile

    config = sherpa.OfflineSpeakerDiarizationConfig(
        sherpa.OfflineSpeakerSegmentationModelConfig(
            sherpa.OfflineSpeakerSegmentationPyannoteModelConfig(segmentation), num_threads=os.cpu_count()
        ),
        sherpa.SpeakerEmbeddingExtractorConfig(voices, num_threads=os.cpu_count()),
        sherpa.FastClusteringConfig(threshold=0.5),
    )
    found = sherpa.OfflineSpeakerDiarization(config).process(soundfile.read(path, dtype="float32")[0])
    return [{"start": one.start, "end": one.end, "speaker": one.speaker} for one in found.sort_by_start_time()]


def describe(segmentation: str, copy: str) -> None:
    """sherpa-onnx reads the model's geometry from metadata that the hub's file lacks."""
    import onnx

    geometry = {"sample_rate": 16000, "window_size": 160000, "receptive_field_size": 991, "receptive_field_shift": 270}
    classes = {"num_speakers": 3, "powerset_max_classes": 2, "num_classes": 7}
    model = onnx.load(segmentation)
    onnx.helper.set_model_props(model, {key: str(value) for key, value in (geometry | classes).items()})
    onnx.save(model, copy)


if __name__ == "__main__":
    jobs = {
        "words": words,
        "speakers": speakers,
        "describe": describe,
    }
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:])))
