"""Sound for recordings: the microphone and what the system plays, kept in step with the picture."""
