"""Single shots and short bursts, kept as frames with a manifest."""
