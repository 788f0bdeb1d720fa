"""Listening live: a detached job records sound, transcribes it as it comes, and tells when awaited words are said."""
