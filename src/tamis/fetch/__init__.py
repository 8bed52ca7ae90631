"""Getting a page politely: one policy a file."""
