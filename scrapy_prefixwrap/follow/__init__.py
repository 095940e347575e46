"""Which links a crawl follows, in which order, and which pages repeat one that it has."""
