"""Island wrappers: values found by the text around them, joined into records by a folding.

    >>> example = IslandExample("Ada (36)\\nBob (41)\\n", [{"name": "Ada", "age": "36"}])
    >>> wrapper = learn([example])
    >>> extract(wrapper, "Cy (7)").records
    [{'name': 'Cy', 'age': '7'}]

A wrapper reads one flat list of records, or one record. An item with several lists or
independent values takes one wrapper for each.
"""

from .extraction import Extraction, extract
from .folding import classify
from .learning import IslandExample, learn
from .model import Folding, Island, IslandWrapper, Region
from .stored import from_data, notation, to_data

__all__ = [
    "Extraction",
    "Folding",
    "Island",
    "IslandExample",
    "IslandWrapper",
    "Region",
    "classify",
    "extract",
    "from_data",
    "learn",
    "notation",
    "to_data",
]
