"""Watches and recordings: each is a folder with a journal, and a detached process that writes to it."""
