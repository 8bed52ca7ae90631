"""What happens to an extractor: compile, teach, check and heal."""
