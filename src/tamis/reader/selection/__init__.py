"""Which blocks are the main content."""
