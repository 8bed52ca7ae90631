"""The kept blocks as Markdown, text or HTML."""
