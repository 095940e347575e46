"""Scrape with Scrapy without writing selectors."""
