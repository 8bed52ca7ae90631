"""`expand`: scrolls, presses "load more", and keeps the rows that a page takes away."""
