"""Converters of downloaded weights to int8: Whisper and BERT for CTranslate2, and the others for ONNX Runtime.

A converter is a module with `convert(source: Path, target: Path)`, from a folder or a file to a folder.
"""
