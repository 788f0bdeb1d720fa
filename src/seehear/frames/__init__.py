"""Frames, sheets, cuts and changes of a medium, kept in its cache folder."""
