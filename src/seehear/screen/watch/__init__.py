"""Watching a region, and reporting when it changes."""
