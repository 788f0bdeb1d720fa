"""Running calls in subprocesses, for the interfaces that must answer in time."""
