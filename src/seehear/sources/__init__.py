"""Files and URLs as media that can be read, with their subtitles."""
