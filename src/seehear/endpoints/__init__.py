"""Talking to the OpenAI-compatible endpoints that the user configured."""
