"""Teaching: examples choose and name what a wrapper gives."""

from scrapy_prefixwrap.teach.teaching import Teaching, teach, teach_again

__all__ = ["Teaching", "teach", "teach_again"]
