"""The commands that run the service itself, and so may import it."""
