"""Which URLs a site has, and which of them are wanted."""
