"""Measuring audio as it streams by, in flat memory.

An `AudioFeed` holds the block that is passing and the stages that several features share, such as a spectrum.
Each feature is a `Meter`, which takes what it needs from every block and can report at any moment.
"""
