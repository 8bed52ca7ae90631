"""The address guard, the validating proxy and the one HTTP client."""
