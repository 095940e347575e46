"""Tell a page's content from what stands around it: menus, forms, adverts, tokens, tracking."""

from __future__ import annotations

import re
from collections import Counter

from scrapy_prefixwrap.columns.column import Candidate, Column, Key, Trail, columns_in
from scrapy_prefixwrap.columns.sequences import shared_end, shared_start
from scrapy_prefixwrap.columns.unaided.classnames import telling_words
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.text import look_of, words_of
from scrapy_prefixwrap.ufre.grammar import Element, walk
from scrapy_prefixwrap.ufre.marks import has_digit, is_labelled
from scrapy_prefixwrap.ufre.notation import symbol_notation
from scrapy_prefixwrap.wrapper.values import IMAGES, LINKS

MAX_SHARE = 0.4
"""A part with more of the page's varying text than this is content, whatever it is called."""
MIN_SHOWN = 6
"""Varying texts that make a page's visible part its content."""
SELF_LINKS = 3
"""So many links that vary in the same way lead to other views of the page itself."""
MAX_FACT = 40
"""Characters in a ``data-`` attribute that is a value, and not a script's configuration."""
MIN_SHARE_DISTINCT = 0.25
"""Around a document, what has fewer different values a page is the wording of a menu."""
MAX_ACTIONS = 2
"""Buttons with more different texts than "Buy" and "Sold out" are choices, such as sizes."""
LINKED_DATA = "[rel=ld]"

_TAGS = frozenset("nav select button input textarea iframe noscript link object".split())
_WORDS = frozenset(
    "ad ads advert advertisement adv banner sponsor sponsored promo cookie consent "
    "subnav menubar submenu mainmenu dropdown share sharing social pagination pager paging "
    "login newsletter modal popup toolbar tracking related recommendations recommended similar "
    "".split()
)
_NAV_ENDS = ("", "bar", "header", "footer", "links", "menu", "igation", "box")
_ATTRIBUTES = LINKS | {"", "alt", "title", "content", "datetime", "class"}
_FACTS = frozenset("price sku rating score isbn ean gtin brand lat lng latitude longitude".split())
_METAS = frozenset(
    "title description image author price amount currency published modified section tag date "
    "availability brand".split()
)
_DIRECTIONS = {"next": "next", "prev": "previous", "previous": "previous", "up": "up"}
_NAMES = (".", "#", "[data-test")
_NO_TARGET = re.compile(r"javascript:|#|data:|about:|[^?]*\.svg$", re.IGNORECASE)
_PASSES_ON = re.compile(r"[?&].*https?(?::|%3a)", re.IGNORECASE)
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|csv|epub|zip|gz|mp[34])(?:$|\?)", re.IGNORECASE)
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?]+)")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=-]{32,}")


def mark_furniture(entries: list[Candidate]) -> None:
    columns = list(columns_in(entries))
    sizes: Counter[int] = Counter()
    for column in columns:
        if not column.attribute and not column.in_script:
            size = sum(map(len, column.distinct))
            sizes.update(dict.fromkeys((element.id for element in column.trail), size))
    shown = max(sizes.values(), default=0)
    headings = (c for c in columns if c.is_in("h1", levels=3))
    titled = {number for column in headings if len(column.distinct) > 1 for number in column.ids}
    around: dict[int, str] = {}
    for column in columns:
        for index, element in enumerate(column.trail):
            if element.id not in around:
                small = sizes[element.id] <= MAX_SHARE * shown and element.id not in titled
                is_apart = small and is_around(element, column.trail[:index])
                around[element.id] = (
                    f"it is in {symbol_notation(element.symbol)}" if is_apart else ""
                )
        if not (_leads_on(column) or _is_own_value(column)):
            is_choice = not column.attribute and len(column.distinct) > MAX_ACTIONS
            outer = (e for e in column.trail if not (is_choice and e.symbol.tag == "button"))
            column.leave_out(next(filter(None, (around[e.id] for e in outer)), ""))
        if _is_plumbing(column):
            column.leave_out("it is meant for browsers and scripts")
    _mark_state(columns)
    _mark_actions([each for each in entries if isinstance(each, Column)], columns)
    written = sum(len(text) for c in columns if c.in_document for text in c.distinct)
    if written > MAX_SHARE * shown:
        _mark_around_documents(columns)


def _is_own_value(column: Column) -> bool:
    """Whether a column is data about the page, in whatever part of the page the column is."""
    if len(column.distinct) < 2 or column.is_in("noscript"):
        return False
    if column.attribute:  # an advert or a teaser is a link
        return column.is_image and not column.is_in("a")
    if column.in_breadcrumb:
        return len(next(iter(column.values))) < 3  # a list in a step is a menu
    if column.in_list:
        return column.is_in("select")
    if all(map(has_digit, column.distinct)):
        return True
    return not column.is_in("a") and (bool(column.label) or column.is_in("button"))


def direction_of(column: Column) -> str:
    """Where a link leads, if it says that this is the next page, the previous, or one up."""
    if column.attribute != "href":
        return ""
    marks = (mark for element in column.trail[-2:] for mark in element.symbol.marks)
    words = [*(word for mark in marks for word in words_of(mark))]
    if len(caption := words_of(column.caption or column.label)) < 3:
        words += caption[:1]
    return next((_DIRECTIONS[word] for word in words if word in _DIRECTIONS), "")


def is_landmark(column: Column) -> bool:
    """Whether a column is the main heading or the next page's link, which are always data."""
    is_heading = not column.attribute and column.tag == "h1"
    return not column.in_list and (is_heading or _leads_on(column))


def _leads_on(column: Column) -> bool:
    """Whether a column is the link to a listing's next page."""
    return direction_of(column) == "next"


def _mark_around_documents(columns: list[Column]) -> None:
    """What stands around a document is navigation, unless the page names it as data.

    The links to the neighbouring documents are kept, since they give the documents their order.
    """
    links = sorted((c for c in columns if not c.in_list), key=lambda c: (len(c.values), c.in_head))
    ways = {direction_of(column): column for column in links}
    for column in columns:
        if direction := direction_of(column):
            column.reason = "" if ways.get(direction) is column else "it repeats another link"
        elif column.in_document:
            column.reason = ""
        elif not (column.is_metadata or _is_data(column, columns)):
            column.leave_out("it stands beside a document, and nothing names it")


def _is_data(column: Column, columns: list[Column]) -> bool:
    captions = (word for text in (column.label, column.section) for word in words_of(text)[:1])
    if len(column.distinct) < 2 or not _DIRECTIONS.keys().isdisjoint(captions):
        return False
    is_own = len(column.distinct) > MIN_SHARE_DISTINCT * len(column.values)
    if column.tag in HEADINGS:  # a sidebar's, unless most pages have their own
        pages = max((len(each.values) for each in columns if not each.in_list), default=0)
        is_own = 2 * len(column.distinct) > max(pages, len(column.values))
    if is_own and (not column.is_in("a") or all(map(_FILE.search, column.distinct))):
        return True
    if is_own and column.attribute == "href" and column.in_list and column.is_searched:
        return True  # a record's link
    for marks in (element.symbol.marks for element in column.trail[-4:]):
        if any(telling_words(marks, known=True)) or any(m.startswith("[itemprop") for m in marks):
            return True
    if column.is_in("h1") or (not column.attribute and look_of(column.distinct)):
        return True
    if not column.attribute and _is_among_facts(column, columns):
        return True
    has_label = column.label not in ("", "label")  # which is what a varying label itself has
    return has_label and not (column.attribute or (column.in_list and column.is_in("a")))


def _is_among_facts(column: Column, columns: list[Column]) -> bool:
    """Whether a column is in a labelled row beside one with plain text. Menus have only links."""
    for depth, row in enumerate(column.trail):
        if is_labelled(row.symbol):
            return any(
                not other.attribute
                and len(other.trail) > depth
                and other.trail[depth - 1] is column.trail[depth - 1]
                and is_labelled(other.trail[depth].symbol)
                and not other.is_in("a")
                for other in columns
            )
    return False


def is_around(element: Element, trail: Trail) -> bool:
    symbol = element.symbol
    if symbol.tag == MEMBER:
        return False
    words = {word for mark in symbol.marks if mark.startswith(_NAMES) for word in words_of(mark)}
    if symbol.tag == "footer" or "footer" in words:  # an article's own has its date and author
        return not any(map(_is_content, trail))
    if symbol.tag == "header" and not any(map(_is_content, trail)):
        inside = {node.symbol.tag for node in walk(element) if isinstance(node, Element)}
        return inside.isdisjoint(("h1", "h2")) and not inside.isdisjoint(("nav", "form"))
    navigates = any(word.startswith("nav") and word[3:] in _NAV_ENDS for word in words)
    return symbol.tag in _TAGS or navigates or not words.isdisjoint(_WORDS)


def _is_content(element: Element) -> bool:
    words = {word for mark in element.symbol.marks for word in words_of(mark)}
    return element.symbol.tag in ("article", "section", "li") or not words.isdisjoint(
        ("card", "post")
    )


def _is_plumbing(column: Column) -> bool:
    symbol, values = column.trail[-1].symbol, column.distinct
    if column.attribute.startswith(DRAWN):
        return False
    if column.attribute == "aria-label":  # the only words that a picture of a value has
        return not all(map(has_digit, values)) or symbol.tag in ("a", "button")
    if column.attribute not in _ATTRIBUTES:
        return _FACTS.isdisjoint(words_of(column.attribute)) or max(map(len, values)) > MAX_FACT
    if column.attribute in ("alt", "title") and len(values) < 3 < len(column.values):
        return symbol.tag != "img" or column.attribute == "title"
    if column.attribute in LINKS:
        return 2 * sum(bool(_NO_TARGET.match(value)) for value in values) > len(values)
    if symbol.tag == "meta" and not any(mark.startswith("[itemprop") for mark in symbol.marks):
        names = [words_of(mark.partition("=")[2]) for mark in symbol.marks]
        return not any(name and not _METAS.isdisjoint(name[-2:]) for name in names)
    if column.in_script and _is_keyword(column):
        return True
    return all(_TOKEN.fullmatch(value) for value in values)


def _mark_actions(own: list[Column], columns: list[Column]) -> None:
    """A page's own links are data if they are on a value, or lead to a file or off the site."""
    links = [c for c in own if c.attribute == "href" and not c.furniture and not _leads_on(c)]
    hosts = Counter(_host(v) for c in columns if c.attribute == "href" for v in c.values.values())
    home = {"", *(host for host, _ in hosts.most_common(1))}
    shown = [c for c in columns if not c.furniture and c.attribute in ("", *IMAGES)]
    valued = {e for c in shown if len(c.distinct) > 1 for e in c.ids}
    cores = {link: _core(link) for link in links}
    for link in links:
        external = sum(_host(value) not in home for value in link.distinct) > len(link.distinct) / 2
        is_file = all(map(_FILE.search, link.distinct))
        bare = link.trail[-1].id not in valued and not (link.label or is_file)
        same = sum(core == cores[link] for core in cores.values())
        shares = bare and all(map(_PASSES_ON.search, link.distinct))
        if shares or (not external and (bare or same >= SELF_LINKS)):
            link.leave_out("it is a link to an action, or to another view of the page")


def _host(link: str) -> str:
    found = _HOST.match(link)
    return found[1] if found else ""


def _core(link: Column) -> dict[Key, str]:
    """Each link less the start and the end that all of them have."""
    links = link.distinct
    start, end = links[0].rfind("/", 0, shared_start(links)) + 1, shared_end(links)
    return {key: value[start : len(value) - end].strip("/") for key, value in link.values.items()}


def _mark_state(columns: list[Column]) -> None:
    """A script's state mostly repeats or configures the page, unless the page shows little."""
    state = [column for column in columns if column.in_script and not _describes(column)]
    shown = [c for c in columns if c.is_shown and not c.furniture]
    if len(shown) >= MIN_SHOWN:
        for column in state:
            column.leave_out("it is a script's state, and the page shows its content")


def _is_keyword(column: Column) -> bool:
    """Whether a column is JSON-LD about the data, or about the page's place in the site."""
    names = [mark for e in column.trail if e.symbol.tag == MEMBER for mark in e.symbol.marks]
    return "[name=BreadcrumbList]" in names or any(name.startswith("[name=@") for name in names)


def _describes(column: Column) -> bool:
    """Whether a column is JSON-LD, which a page has for its readers and not for its scripts."""
    script = next(element for element in column.trail if element.symbol.tag == MEMBER)
    return LINKED_DATA in script.symbol.marks
