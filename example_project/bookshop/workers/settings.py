"""For several workers on one crawl. scrapy-redis shares the requests, and the store the rest."""

import os

from bookshop.settings import *  # noqa: F403

REDIS_URL = os.environ.get("REDIS_URL", "redis://127.0.0.1:6379/0")
PREFIXWRAP_STORE = REDIS_URL

SCHEDULER = "scrapy_redis.scheduler.Scheduler"
DUPEFILTER_CLASS = "scrapy_redis.dupefilter.RFPDupeFilter"
SCHEDULER_PERSIST = True  # Otherwise the first worker to finish empties the queue of all.
# Longer than the 15 seconds after which a dead worker's held pages are taken over.
MAX_IDLE_TIME_BEFORE_CLOSE = 30

SPIDER_MODULES = ["bookshop.workers.spider"]
