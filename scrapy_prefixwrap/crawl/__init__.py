"""The adapters between Scrapy and the rest. The learning subprocess must not import Scrapy."""
