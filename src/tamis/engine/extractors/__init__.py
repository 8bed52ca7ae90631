"""Stored extractors: finding, running, compiling, healing and teaching them."""
