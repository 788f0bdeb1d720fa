"""Asking the vision model about a video, a picture or a capture."""
