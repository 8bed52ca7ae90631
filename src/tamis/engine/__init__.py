"""The ladder, and the cache, extractors and workers that it climbs through."""
