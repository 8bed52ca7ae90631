"""What a URL returns when it is not HTML."""
