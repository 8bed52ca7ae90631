"""Real software that others wrote, set up on loopback and turned into data sets."""
