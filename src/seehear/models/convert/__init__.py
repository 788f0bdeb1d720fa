"""Converters of downloaded weights to int8: Whisper and BERT for CTranslate2, and the others for ONNX Runtime.

A converter is a module with `convert(source: Path, target: Path)`, folder to folder.
"""
