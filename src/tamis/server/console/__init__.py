"""The console: its static files, and the safe form of a page that it shows."""
