"""The numbered migrations of a home."""
