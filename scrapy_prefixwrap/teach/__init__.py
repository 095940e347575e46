"""Teaching: examples choose and name what a wrapper gives."""
