"""The shop's data. A book follows from its number, so the shop can be of any size."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

CATEGORIES = ("Fiction", "History", "Poetry", "Science", "Travel", "Cookery")

_TITLES = (
    "The {adjective} {noun}",
    "One {noun} in {place}",
    "{adjective} {place}",
    "The {noun} of {place}",
    "Beyond the {adjective} {noun}",
)
_ADJECTIVES = "Silent Crimson Last Hidden Northern Patient Broken Golden Distant Bitter".split()
_NOUNS = "Harbour Orchard Atlas Winter Engine Lantern River Garden Letter Bridge Comet".split()
_PLACES = "Aldmoor Brisa Calder Dunwick Esker Fallow Greyling Holm Isca Juniper".split()
_FIRST_NAMES = "Ada Bruno Chiara Dmitri Elif Farid Greta Hiro Inès Jonas Kofi Lena".split()
_LAST_NAMES = "Abara Brandt Castell Duarte Eklund Fontaine Grieg Haddad Ito Novak".split()
_PUBLISHERS = ("Heron Press", "Quill & Anchor", "Tidewater", "Marlow House", "Ember Editions")
_SELLERS = ("Attic Finds", "Dog-Eared", "Second Chapter", "The Paper Mill", "Foxed & Found")
_CONDITIONS = ("Like new", "Very good", "Good", "Worn")
_BINDINGS = ("Hardcover", "Paperback", "Large print")


@dataclass(frozen=True)
class Offer:
    seller: str
    condition: str
    price: str


@dataclass(frozen=True)
class Edition:
    binding: str
    year: str
    offers: list[Offer]


@dataclass(frozen=True)
class Book:
    number: int
    title: str
    authors: list[str]
    category: str
    price: str
    old_price: str | None
    publisher: str
    isbn: str
    pages: str
    summary: str
    editions: list[Edition]
    """Those that are on offer second-hand."""

    @property
    def path(self) -> str:
        return f"/book/{self.number}"


def book(number: int) -> Book:
    dice = Random(number)
    pick, pence = dice.choice, dice.randrange(600, 4000)
    noun, place = pick(_NOUNS), pick(_PLACES)

    def offer() -> Offer:
        return Offer(pick(_SELLERS), pick(_CONDITIONS), _pounds(dice.randrange(100, pence)))

    return Book(
        number=number,
        title=pick(_TITLES).format(adjective=pick(_ADJECTIVES), noun=noun, place=place),
        authors=[f"{pick(_FIRST_NAMES)} {pick(_LAST_NAMES)}" for _ in range(pick([1, 1, 2, 3]))],
        category=CATEGORIES[number % len(CATEGORIES)],
        price=_pounds(pence),
        old_price=_pounds(pence + dice.randrange(100, 900)) if dice.random() < 0.3 else None,
        publisher=pick(_PUBLISHERS),
        isbn=f"978-0-{dice.randrange(10**5):05}-{number % 1000:03}-{dice.randrange(10)}",
        pages=str(dice.randrange(90, 900)),
        summary=" ".join(dice.sample(_ADJECTIVES + _NOUNS, dice.randrange(9, 18))).capitalize(),
        editions=[
            Edition(binding, str(dice.randrange(1960, 2020)), [offer() for _ in range(offers)])
            for binding in dice.sample(_BINDINGS, dice.randrange(4))
            for offers in [dice.randrange(1, 5)]
        ],
    )


def _pounds(pence: int) -> str:
    return f"£{pence / 100:.2f}"
