"""Checking each part of seehear on this machine, with the step that mends each fault."""
