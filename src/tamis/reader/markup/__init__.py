"""From a parsed page to its blocks of visible content."""
