"""Finding moments by what they look like."""
