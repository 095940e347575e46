import sys

from scrapy_prefixwrap.cli import main

sys.exit(main())
