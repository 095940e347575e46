"""Evidence from what a field looked like in another layout: its values, and what was near them."""
