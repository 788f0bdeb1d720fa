"""Serving HTTP to this machine alone."""
