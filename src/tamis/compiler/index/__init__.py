"""A page indexed once: its elements, texts, embedded data, repeated groups and subject."""
