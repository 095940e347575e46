"""Measurements of accuracy, speed and memory. Run them from the top folder with ``python -m``."""
