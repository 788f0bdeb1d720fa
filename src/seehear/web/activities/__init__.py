"""Long work that belongs to the server, so that any tab can follow it, cancel it and see how it ended."""
