"""From audio to who said what: speech recognition, word times and speaker diarization."""
