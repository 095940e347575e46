"""One HTML file that shows what was learned, and in which fields are chosen by clicking."""
