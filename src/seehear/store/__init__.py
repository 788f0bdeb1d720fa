"""SQLite, the cache and the locks."""
