"""How each extractor does on real pages."""
