"""Clips: a range of a video or audio file, encoded so that it plays anywhere."""
