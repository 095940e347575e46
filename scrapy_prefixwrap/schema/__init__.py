"""From a grammar's slots to the user's item: its fields, their names, shape and types."""
