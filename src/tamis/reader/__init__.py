"""A page as Markdown, text, links and metadata."""
