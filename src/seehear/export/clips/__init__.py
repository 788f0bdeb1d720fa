"""A stretch of a medium as a file that plays anywhere."""
