"""Small generated sites for the learner's tests."""

import random

from scrapy_prefixwrap import learn

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Maker(random.Random):
    """Invents the values of one page."""

    def word(self):
        return "".join(self.choices(SYLLABLES, k=3))

    def name(self):
        return f"{self.word()} {self.word()}".title()

    def names(self, least, most):
        return [self.name() for _ in range(self.randint(least, most))]

    def price(self):
        return f"${self.randint(1, 900)}.{self.randint(10, 99)}"

    def sentence(self):
        return " ".join(self.word() for _ in range(self.randint(9, 16))).capitalize() + "."


def html(body, head=""):
    return f"<html><head>{head}</head><body>{body}</body></html>"


def each(template, rows):
    """*template* filled in once for each row, which is a value or a dict of them."""
    return "".join(
        template.format(**row) if isinstance(row, dict) else template.format(row) for row in rows
    )


def learned(make, pages=12, **options):
    """The wrapper for pages of *make*, which gives a page and the item that it should have."""
    return learn([make(Maker(seed))[0] for seed in range(pages)], **options)


def fields(item):
    return {key: value for key, value in item.items() if key not in ("url", "_template")}


def check(make, pages=12):
    """Pages that the learner has not seen give exactly their items, names included."""
    wrapper = learned(make, pages)
    for seed in range(100, 110):
        page, item = make(Maker(seed))
        found = fields(wrapper.extract(page))
        assert found == item, f"{found} is not {item}"
    return wrapper
