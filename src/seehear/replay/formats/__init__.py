"""One reader for each agent's log. Each turns rows into items, and counts the rows that it does not know."""
