"""Subtitles that are part of the picture, read as a track."""
