"""Optical character recognition of pictures and video frames."""

OCR_VERSION = 5
"""Raise it when the same picture would be read differently."""
