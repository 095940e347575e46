from dataclasses import dataclass


@dataclass
class Book:
    url: str
    name: str | None = None
    writers: list[str] | None = None
    pounds: float | None = None
    second_hand: list[dict[str, str]] | None = None
