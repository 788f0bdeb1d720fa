"""Terms, passages, embeddings and ranking, as functions of their arguments alone."""
