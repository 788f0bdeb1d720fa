"""Files to hand over: clips, subtitles, transcripts and notes."""
