"""Optical character recognition of pictures and video frames."""
