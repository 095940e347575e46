"""What the pages of a sample have at each place of their grammar.

A `sample.Sample` gives a `column.Column` for any source. `searches` adds places that the grammar
lacks, `unaided` chooses the columns that are content, and `description` says what a column is like.
"""
