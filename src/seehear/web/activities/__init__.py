"""The page's calls. They belong to the server, so that any tab can follow one, cancel it and see how it ended."""
