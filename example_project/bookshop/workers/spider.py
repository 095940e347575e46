from scrapy_redis.spiders import RedisSpider

from bookshop.spiders import shop


class WorkerSpider(shop.ShopSpider, RedisSpider):
    """The shop spider, which now waits for the requests that other workers find."""

    name = "worker"
