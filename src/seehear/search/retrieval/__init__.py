"""Answering a query from what is stored. Site searches and the library share this."""
