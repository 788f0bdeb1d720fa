"""Speaker diarization: voice activity, speaker embeddings and their clustering."""
