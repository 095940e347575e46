"""Searches by path and by label, for the content that a grammar alone does not set apart.

These go by the pages alone, and must find content that no column has. A name or an example points
at its element, so `bind.by_name.searches` and `bind.examples.searches` start from there.
"""
