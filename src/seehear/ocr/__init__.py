"""Optical character recognition of pictures and video frames."""

OCR_VERSION = 4
"""Raise it when the same picture would be read differently."""
