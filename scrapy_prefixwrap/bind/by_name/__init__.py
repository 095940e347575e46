"""Bind fields of which only the names, the types and perhaps descriptions are known."""
