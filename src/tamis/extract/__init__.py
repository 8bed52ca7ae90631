"""The extractor's spec and its interpreter."""
