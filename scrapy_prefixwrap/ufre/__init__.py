"""The grammar as frozen data, its notation and its matcher."""
