"""From a value on a page to a verified rule that gives it."""
