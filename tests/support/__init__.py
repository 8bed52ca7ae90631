"""Real servers on loopback, for the tests to drive."""
