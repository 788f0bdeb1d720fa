"""Notes: each slide or shot once, with its text and the words said while it was up."""
