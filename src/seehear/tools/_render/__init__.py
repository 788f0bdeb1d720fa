"""Parts of results that several tools share. Tools import them inside their functions."""
