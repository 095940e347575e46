BOT_NAME = "bookshop"
SPIDER_MODULES = ["bookshop.spiders"]

ADDONS = {"scrapy_prefixwrap.Addon": 500}

SHOP_URL = "http://127.0.0.1:8765/"  # python -m demo_shop
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
ROBOTSTXT_OBEY = True
TELNETCONSOLE_ENABLED = False
