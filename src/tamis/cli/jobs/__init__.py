"""`tamis map`, `crawl`, `batch` and `jobs`, and the files that they read and write."""
