"""Serve the demo shop until Ctrl-C."""

import argparse
import contextlib
import threading

from .server import BOOKS, Shop

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m demo_shop", description=__doc__)
    parser.add_argument("--port", type=int, default=8765)
    parser.add_argument("--books", type=int, default=BOOKS)
    parser.add_argument("--redesign-after", type=int, metavar="N", help="book pages served")
    options = parser.parse_args()
    with Shop(**vars(options)) as shop, contextlib.suppress(KeyboardInterrupt):
        print(f"The shop is at {shop.url}", flush=True)
        threading.Event().wait()
