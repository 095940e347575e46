"""Which template a page has, when to learn, and when a wrapper is stale. Nothing here does I/O."""
