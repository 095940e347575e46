"""Carry a schema's names to a grammar that was learned again."""
