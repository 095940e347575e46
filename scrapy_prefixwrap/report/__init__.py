"""One HTML file that shows what was learned, and in which fields can be renamed and dropped."""
