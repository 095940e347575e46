"""Evidence from values that are known to be right: those of examples, or a spider's items."""
