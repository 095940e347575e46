import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_prefixwrap import Wrapper
from scrapy_prefixwrap.errors import WrapperError
from scrapy_prefixwrap.text import kind_of
from scrapy_prefixwrap.ufre.grammar import Element, Symbol
from scrapy_prefixwrap.wrapper.fields import Field

TYPED = [
    {"3": 3, "0": 0, "-12": -12, "+7": 7, "−4": -4},
    {"1.200,50": 1200.5, "2.125": 2125.0},
    {"1,200.50": 1200.5, "2.125": 2.125},
    {"1,234,567": 1234567, "2,125": 2125},
    {"0.125": 0.125, "1.234": 1.234, ".5": 0.5},
    {"1\xa0234,5": 1234.5, " 12\u202f000 ": 12000.0},
    {"1’234.50": 1234.5, "12,34,567": 1234567.0},
    {"１２": 12, "３": 3},
    {"£51.77": 51.77, "£8": 8.0, "-£2.50": -2.5, "£-1.00": -1.0},
    {"1.299,00 €": 1299.0, "€ 15,-": 15.0},
    {"$18,500": 18500, "$950": 950},
    {"$3.459": 3.459, "$3.50": 3.5},
    {"12,50 zł": 12.5, "7 zł": 7.0},
    {"USD 12.50": 12.5, "3 USD": 3.0},
    {"R$ 1.200,00": 1200.0},
    {"Rs. 450": 450, "Rs.12": 12},
    {"2024-02-01": "2024-02-01", "2023/7/9": "2023-07-09", "2024年3月5日": "2024-03-05"},
    {"01/02/2024": "2024-02-01", "13/02/2024": "2024-02-13"},
    {"01/02/2024": "2024-01-02", "02/13/2024": "2024-02-13"},
    {"24.12.2023 18:05": "2023-12-24T18:05:00"},
    {"2024-02-01T10:00:00.250Z": "2024-02-01T10:00:00.250+00:00"},
    {"Thu, 01 Feb 2024 10:00:00 -0500": "2024-02-01T10:00:00-05:00"},
    {"March 3rd, 2024": "2024-03-03", "SEPT. 9, 1999 at 12:30 am": "1999-09-09T00:30:00"},
    {"3. März 2024": "2024-03-03", "Montag, 1. Januar 2024": "2024-01-01"},
    {"5 de mayo de 2021": "2021-05-05"},
    {"1er août 2020": "2020-08-01"},
    {"7 ноября 2019 г.": "2019-11-07"},
    {
        "Dec. 28, 2023, 12:31 p.m.": "2023-12-28T12:31:00",
        "May 7, 2023, 9 p.m.": "2023-05-07T21:00:00",
    },
    {"Jan. 3, 2023, midnight": "2023-01-03T00:00:00", "June 4, 2023, noon": "2023-06-04T12:00:00"},
    {"2021. március 15.": "2021-03-15", "2020. július 9.": "2020-07-09"},
    {"15. ožujka 2021.": "2021-03-15", "2. siječnja 2022.": "2022-01-02"},
    {"2021. gada 15. marts": "2021-03-15"},
    {"Thur, 7 March 2024": "2024-03-07"},
    {"2021 m. kovo 15 d.": "2021-03-15"},
    {"14 मई 2019": "2019-05-14", "15 मार्च 2021": "2021-03-15"},
    {"3. März 2024 um 12:30 Uhr": "2024-03-03T12:30:00"},
    {"١٫٢٥٠": 1.25, "٣٬٥٠٠٫٥": 3500.5},
    {"١٬٢٥٠": 1250},
    {"2 listopada 2020": "2020-11-02", "1 stycznia 2021": "2021-01-01"},
]
STRINGS = {
    "nothing": ["", " "],
    "prose": ["A tale of 2 cities", "x" * 100],
    "one word among numbers": ["1", "2", "none"],
    "leading zero": ["00731", "12"],
    "ISBN": ["9780306406157", "1843560283"],
    "ISBN with hyphens": ["978-1-84356-028-9"],
    "phone": ["+4930123456", "+33 123 456"],
    "local phone": ["555-0142", "(212) 555-0142"],
    "phone in groups": ["612 345 678", "699 000 111"],
    "postcode": ["90210", "10115"],
    "version": ["3.9", "3.10"],
    "address": ["10.0.0.1"],
    "ambiguous mark": ["1.234", "2.125", "7"],
    "ambiguous price": ["1,799 €", "1,659 €"],
    "two marks": ["1.5", "1,5"],
    "two currencies": ["$5.00", "€5.00"],
    "currency on some": ["$5.00", "5.00"],
    "thousands": ["12K", "3K"],
    "millions": ["$5M", "$7M"],
    "millions in the symbol": ["5 M€", "7 M€"],
    "unit": ["12 kg", "3 kg"],
    "share": ["12%", "3%"],
    "power": ["10²", "10³"],
    "range": ["10-12", "3-4"],
    "too precise": ["0.12345678901234567"],
    "ambiguous order": ["01/02/2024", "03/04/2024"],
    "two orders": ["13/02/2024", "02/13/2024"],
    "ambiguous language": ["2 listopada 2020"],
    "two orders, far apart": ["13/02/2024", *(f"1/1/{n}" for n in range(1800, 2100)), "2/13/1900"],
    "no such day": ["2023-02-29"],
    "no year": ["3 March"],
    "no day": ["March 2024"],
    "no century": ["13/02/24"],
    "relative": ["yesterday", "2 days ago"],
    "no month": ["Issue 3, 2020"],
    "numbers": ["3 2020 4"],
    "ranges": ["1 to 2000", "5 to 1500", "10 to 1800"],
    "a number for a month": ["Ten 3, 2020"],
    "a limit": ["After 3 March 1920", "By 4 May 1921"],
    "ambiguous last": ["01/01/2020", "02/02/2020", "01/02/2020"],
    "no such day last": ["31/01/2020", "15/04/2020", "31/04/2020"],
    "no weekday": ["Before 3 March 2020"],
    "unknown zone": ["2024-02-01 10:00 CST"],
}


def wrapper_with(kind):
    return Wrapper("t", (Field("a", (), kind=kind),), Element(0, Symbol("html")))


@pytest.mark.parametrize("column", TYPED, ids=lambda column: ascii(next(iter(column))))
def test_a_column_is_read_alike_also_after_storing(column):
    kind = kind_of([*column, ""])
    stored = Wrapper.loads(wrapper_with(kind).dumps()).fields[0].kind
    assert stored == kind
    assert [repr(stored.read(text)) for text in column] == list(map(repr, column.values()))


@pytest.mark.parametrize("why", STRINGS)
def test_a_column_stays_strings(why):
    assert kind_of(STRINGS[why]) is None


@pytest.mark.parametrize(
    ("column", "later", "expected"),
    [
        (["$5.00"], "€5.00", None),
        (["$5.00"], "5.00", None),
        (["$5.00"], "Free", None),
        (["$5.00"], "$5,00", None),
        (["5", "12"], "$5", None),
        (["5", "12"], "007", None),
        (["5", "12"], "1.234", None),
        (["5", "12"], "4.5", 4.5),
        (["5", "12"], "9" * 5000, None),
        (["13/02/2024"], "02/13/2024", None),
        (["13/02/2024"], "02/03/2024", "2024-03-02"),
        (["2024-02-13"], "02/03/2024", None),
        (["3 mai 2024"], "3 décembre 2024", "2024-12-03"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_later_value_is_never_guessed(column, later, expected):
    assert kind_of(column).read(later) == expected


@pytest.mark.parametrize(
    "change",
    [
        {"name": "colour"},
        {"name": "price"},
        {"name": []},
        {"readings": []},
        {"readings": "."},
        {"readings": ["en"]},
        {"readings": [{}]},
        {"currency": None},
        {"fractions": "yes"},
    ],
)
def test_a_damaged_kind_is_refused(change):
    data = json.loads(wrapper_with(kind_of(["1"])).dumps())
    data["fields"][0]["kind"] |= change
    with pytest.raises(WrapperError):
        Wrapper.loads(json.dumps(data))


def test_learning_columns_without_dates_does_not_import_dateparser():
    columns = [["Some title"], ["12"], ["£5.00"], ["Films of 2020"], ["3 May 2024", "soon"]]
    script = (
        "import sys; from scrapy_prefixwrap.text import kind_of;"
        f"[kind_of(column) for column in {columns!a}];"
        "print({'dateparser'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.text("0123459.,-+/' $€:²٣", max_size=10), max_size=3))
def test_a_kind_reads_its_whole_column_in_any_order(values):
    kind = kind_of(values)
    assert kind == kind_of(values[::-1])
    assert kind is None or all(kind.read(value) is not None for value in values if value.strip())
