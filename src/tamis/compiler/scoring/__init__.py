"""The trained scorer, its word vectors, and the one decision."""
