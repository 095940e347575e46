"""Searches by path and by label, for the content that a grammar alone does not set apart."""
