"""Everything on a page that could be a value."""
