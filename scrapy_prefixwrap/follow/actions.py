"""Which links act when they are requested: they log out, fill a cart, delete, vote and so on.

A word alone proves nothing, since "How to delete a file" is an article. A *command* is a part of a
URL, or a link's text, that is a verb with nothing else but the objects and small words of a user
interface, such as ``removeFromCart`` or "Delete this comment".
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from scrapy_prefixwrap.follow.scan import ScannedLink

LONGEST_COMMAND = 40
"""Letters. No longer text is looked at."""
MIN_NAMES = 8
"""Different names in one list of links, from which a verb among them is a name too, such as
``delete`` in an index of SQL statements. A row of buttons has fewer."""


class _Verb(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """It also names pages, as in ``/vote/2024`` or ``/watch?v=1``, so a second sign is needed."""
    CERTAIN = 2
    LOGOUT = 3
    """It counts even in a long list of links, which the menu of an account can be."""


def _letters(text: str) -> str:
    """Keep the letters alone, without their case and accents."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text.casefold())))


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(map(_letters, words.split()))})"


_LOGOUT = _any_of("""
    log-out log-off sign-out sign-off log-me-out end-session destroy-session session-destroy
    abmelden abmeldung ausloggen déconnexion déconnecter cerrar-sesión desconectar salir sair
    terminar-sessão encerrar-sessão esci disconnetti uitloggen afmelden wyloguj odhlásit logga-ut
    logg-ut log-ud kirjaudu-ulos çıkış-yap выйти выход вийти ログアウト 退出 登出 注销 로그아웃
""")
_CERTAIN = _any_of("""
    delete remove destroy erase purge trash discard subscribe unsubscribe unfollow unwatch unlike
    unstar upvote downvote vote-up vote-down mark-read mark-as-read mark-all-read mark-unread
    mark-all-as-read mark-as-spam deactivate revoke unpublish rollback reorder buy-now
    löschen loeschen entfernen abbestellen abonnieren supprimer retirer effacer désabonner
    eliminar borrar quitar excluir remover apagar elimina rimuovi cancella verwijder verwijderen
    usuń smazat ta-bort slet poista удалить отписаться видалити 削除 删除 刪除 移除 삭제
    in-den-warenkorb in-winkelwagen in-winkelmand do-koszyka do-košíku в-корзину в-избранное
    カートに入れる カートに追加 加入购物车 加入購物車 장바구니-담기 sepete-ekle
""")
_POSSIBLE = _any_of("""
    add buy del clear empty cancel like follow watch star vote rate flag report block ban approve
    reject accept decline confirm close reopen lock unlock hide archive restore reset revert undo
    publish enable disable activate toggle set switch change update save move mark join leave exit
    favorite favourite bookmark hinzufügen kaufen leeren merken ajouter acheter vider voter añadir
    agregar comprar vaciar votar adicionar aggiungi acquista toevoegen dodaj lägg добавить купить
""")
_CONTAINER = _any_of("""
    cart basket bag wishlist compare comparison favorites favourites watchlist warenkorb merkzettel
    wunschliste panier favoris carrito cesta carrinho carrello winkelwagen koszyk varukorg
""")
_OBJECT = _any_of("""
    item product comment post topic thread message user account entry file order subscription
    cookies session currency language lang locale konto beitrag kommentar compte cuenta
""")
_SMALL = _any_of("""
    to from this my all as now do ajax me shopping zum zur aus dem den au du se al ao nel się i
""")
_REST = f"(?:{_CONTAINER}|{_OBJECT}s?|{_SMALL}|{_POSSIBLE})*"
_COMMANDS = [
    (_Verb.LOGOUT, re.compile(f"{_REST}{_LOGOUT}{_REST}")),
    (_Verb.CERTAIN, re.compile(f"{_REST}{_CERTAIN}{_REST}")),
    (_Verb.CERTAIN, re.compile(f"(?=.*(?:{_CONTAINER}|{_OBJECT})){_SMALL}*{_POSSIBLE}{_REST}")),
    (_Verb.CERTAIN, re.compile(f"{_SMALL}*{_CONTAINER}{_POSSIBLE}{_REST}")),
    (_Verb.POSSIBLE, re.compile(f"{_SMALL}*{_POSSIBLE}{_SMALL}*")),
]
_IS_CONTAINER = re.compile(f"{_SMALL}*{_CONTAINER}")
_ACTION_KEY = re.compile(r"(.*[^a-z])?(act(ion)?|do|op|cmd|command|task|mode|method|route|ajax)")
_NONCE_KEY = re.compile(r".*(nonce|csrf|xsrf|authenticity|sesskey|form_?key).*|_token")
_TOKEN_KEY = re.compile(r"token|auth|hash|key|sig|signature|confirm")
_HEADING = re.compile(r"\bh[1-6]\b")
_COUNT = re.compile(r"\(.*\)")


def url_acts(url: str) -> bool:
    """Return whether a URL alone shows that a request for it acts.

    >>> [url_acts(url) for url in ("/cart/add?id=4", "/how-to-delete-a-file", "/vote/2024")]
    [True, False, False]
    """
    return _verb_in_url(url)[0] >= _Verb.CERTAIN


def is_logout(url: str, label: str) -> bool:
    """Return whether a link logs out, by its URL or by its text."""
    return _Verb.LOGOUT in (_verb_in_url(url)[0], _verb(label))


def acting_urls(anchors: Sequence[ScannedLink]) -> set[str]:
    """Return the URLs of the links of one page that act."""
    names: dict[tuple[str, int], set[str]] = defaultdict(set)
    for anchor in anchors:
        for position, name in enumerate([anchor.label, *_steps(anchor.url)]):
            names[anchor.place, position].add(_letters(name))

    def is_name(anchor: ScannedLink, position: int | None) -> bool:
        """Return whether the label (position 0) or a step of the path names the link's page."""
        if position is None:
            return False
        is_headline = _HEADING.search(anchor.place) and len(anchor.label.split()) > 1
        return bool(is_headline) or len(names[anchor.place, position]) > MIN_NAMES

    acting, labelled, titled = set(), set(), set()
    for anchor in anchors:
        in_url, step = _verb_in_url(anchor.url)
        if in_url < _Verb.LOGOUT and is_name(anchor, step):
            in_url = _Verb.NONE
        label = _COUNT.sub("", anchor.label)
        in_label = _Verb.NONE if any(map(str.isdigit, label)) else _verb(label)
        if in_label < _Verb.LOGOUT and is_name(anchor, 0):
            in_label = _Verb.NONE
        is_icon = anchor.is_bare and not any(map(str.isalnum, label))
        signs = [in_url, in_label, anchor.nofollow or bool(in_url and is_icon)]
        if anchor.is_marked_as_action or in_url >= _Verb.CERTAIN:
            acting.add(anchor.url)
        elif sum(signs) >= _Verb.CERTAIN:
            labelled.add(anchor.url)
        elif label and not in_label:
            titled.add(anchor.url)
    # On a card, "Add to cart" often leads to the product's page, just as the title does.
    return acting | (labelled - titled)


@lru_cache(maxsize=4096)
def _verb_in_url(url: str) -> tuple[_Verb, int | None]:
    """Return the strongest command of a URL, with the number of its step if it is in the path."""
    steps = _steps(url)
    query = parse_qsl(urlsplit(url).query.lower(), keep_blank_values=True)
    found: list[tuple[_Verb, int | None]] = [(verb, None) for verb in _verbs_in_query(query)]
    found += ((_verb_in_step(step), number) for number, step in enumerate(steps, 1))
    verb, step = max(found, key=lambda each: each[0], default=(_Verb.NONE, None))
    if verb is _Verb.POSSIBLE and (
        any(_IS_CONTAINER.fullmatch(_letters(each)) for each in steps)
        or any(_TOKEN_KEY.fullmatch(key) for key, _ in query)
    ):
        return _Verb.CERTAIN, None
    is_slug = step == len(steps) > 1 and not query and not any(map(str.isdigit, "".join(steps)))
    if is_slug and (verb is _Verb.POSSIBLE or (verb is _Verb.CERTAIN and "-" in steps[-1])):
        # Nothing says what to act on, as in /tag/watch or /help/cancel-order.
        return _Verb(verb - 1), step
    return verb, step


def _verb_in_step(step: str) -> _Verb:
    verb = _verb(step)
    # With a number it may be the slug of something that has this name, as in /films/12-delete.
    return _Verb.POSSIBLE if verb is _Verb.CERTAIN and any(map(str.isdigit, step)) else verb


def _verbs_in_query(query: list[tuple[str, str]]) -> Iterator[_Verb]:
    for key, value in query:
        yield _Verb.CERTAIN if _NONCE_KEY.fullmatch(key) else _verb(key)
        in_value = max(map(_verb, [value, *re.split("[/.:]", value)]))
        if _ACTION_KEY.fullmatch(key):
            yield max(in_value, _Verb.CERTAIN) if in_value else in_value
        elif in_value is _Verb.LOGOUT:  # Any other word may be a search term or a title.
            yield in_value


@lru_cache(maxsize=4096)
def _verb(text: str) -> _Verb:
    letters = _letters(text)
    commands = _COMMANDS if len(letters) <= LONGEST_COMMAND else []
    return next((verb for verb, pattern in commands if pattern.fullmatch(letters)), _Verb.NONE)


def _steps(url: str) -> list[str]:
    """Return the steps of a path, without affixes such as ``Special:``, ``o_`` and ``.php``."""
    steps = unquote(urlsplit(url).path).split("/")
    return [re.sub(r"^\w+:|^[a-z]_|;.*|\.\w{2,4}$", "", step) for step in steps if step]
