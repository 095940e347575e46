"""From the pages that ``prefixwrap crawl`` has kept to its table, with one row for each entity.

kept pages -> survey -> kinds -> the kind that has the fields -> wrappers -> rows -> files
"""
