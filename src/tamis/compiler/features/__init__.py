"""The facts about a candidate that the scorer reads. They hold no weights."""
