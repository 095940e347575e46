"""What people do to a store between crawls: edit its wrappers, take them out and put them in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from glob import escape
from pathlib import Path
from typing import NamedTuple

from scrapy_prefixwrap.editing import Edits, names_in
from scrapy_prefixwrap.errors import StoreError, WrapperError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store.base import Store, StoredPage, Version
from scrapy_prefixwrap.templates.drift import history_of
from scrapy_prefixwrap.templates.layout import Profile
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import entries_in

PROFILE = ".profile"
"""The suffix of the file beside an exported wrapper, by which a crawl knows its pages."""


class NewVersion(NamedTuple):
    """One layout of a template, on its way into a store."""

    wrapper: Wrapper
    profile: Profile
    samples: Sequence[StoredPage] = ()


def require(store: Store, template: str) -> None:
    if template not in (known := store.templates()):
        hint = "".join(f": did you mean {x!r}?" for x in get_close_matches(template, known, 1))
        raise StoreError(f"the store has no template {template!r}{hint}")


def chosen(store: Store, template: str | None) -> list[str]:
    if templates := [template] if template else store.templates():
        return templates
    raise StoreError("the store has no templates yet: run a crawl first")


def sample_of(store: Store, version: Version) -> list[Page]:
    return [page.page() for page in store.samples(version.template, version.number)]


def edited(store: Store, template: str, edits: Edits) -> list[NewVersion]:
    """The template's layouts with *edits*. Nothing is stored yet."""
    versions = store.in_use(template)
    wrappers = [Wrapper.loads(version.wrapper) for version in versions]
    edits.check(names_in(*wrappers))
    entries = []
    for version, wrapper in zip(versions, map(edits.apply, wrappers), strict=True):
        profile, shown = Profile.loads(version.profile), dict(entries_in(wrapper.shown()))
        history = {edits.renamed(name): past for name, past in profile.history.items()}
        profile = replace(profile, history={k: v for k, v in history.items() if k in shown})
        entries.append(NewVersion(wrapper, profile, store.samples(template, version.number)))
    return entries


def put(store: Store, entries: Sequence[NewVersion], cause: str, note: str, pin: bool) -> int:
    """Make *entries* the layouts of their template, and give the number of the first.

    Until all are stored the template is pinned, so a running crawl never mixes old and new names.
    """
    template = entries[0].wrapper.template
    newest = store.newest().get(template, 0)
    pinned = store.pins().get(template)
    if newest:
        store.pin(template, pinned or newest)
    try:
        for number, (wrapper, profile, samples) in enumerate(reversed(entries), newest + 1):
            beside = tuple(range(number - 1, newest, -1))
            version = Version(
                template, number, cause, wrapper.dumps(), profile.dumps(), beside, note
            )
            _add(store, version, samples)
        pinned = number if pin or pinned else None
    finally:
        if newest or pinned:
            store.pin(template, pinned)
    return number


def roll_back(store: Store, template: str, number: int) -> None:
    """Make a copy of an earlier version the newest, and lift any pin. Learning goes on."""
    old, following = store.version(template, number), store.version(template).number + 1
    note = f"back to version {number}"
    new = Version(template, following, "rollback", old.wrapper, old.profile, old.beside, note)
    _add(store, new, store.samples(template, number))
    store.pin(template, None)


def _add(store: Store, version: Version, samples: Sequence[StoredPage]) -> None:
    if not store.add(version, samples):
        raise StoreError(f"template {version.template!r} got a new version meanwhile: try again")


def export_to(folder: Path, store: Store, template: str) -> list[Path]:
    """Write the wrappers in use, each with its profile, in place of an earlier export's."""
    versions = store.in_use(template)
    folder.mkdir(parents=True, exist_ok=True)
    for retired in folder.glob(f"{escape(template)}+[0-9]{PROFILE}"):
        retired.with_suffix(".json").unlink(missing_ok=True)
        retired.unlink()
    paths = [folder / f"{template}{f'+{k}' if k else ''}.json" for k in range(len(versions))]
    for path, version in zip(paths, versions, strict=True):
        # Loading replaces the texts that an earlier release stored with their checksums.
        Wrapper.loads(version.wrapper).save(path)
        profile = Profile.loads(version.profile).dumps()
        path.with_suffix(PROFILE).write_text(profile + "\n", encoding="utf-8")
    return paths


def read_entries(paths: Iterable[Path], pages: Sequence[Page]) -> dict[str, list[NewVersion]]:
    """Wrapper files by template. Those of *pages* that fit a wrapper become its sample."""
    templates = defaultdict(list)
    for path in sorted(set(paths), key=lambda path: path.stem):
        wrapper, beside = Wrapper.load(path), path.with_suffix(PROFILE)
        if fitting := [page for page in pages if wrapper.match(page).fits]:
            samples = [StoredPage(page.url or page.name or "", page.text) for page in fitting]
            history = history_of(map(wrapper.extract, fitting))
            entry = NewVersion(wrapper, Profile.of(fitting, history), samples)
        elif beside.exists():
            try:
                entry = NewVersion(wrapper, Profile.loads(beside.read_text("utf-8-sig", "replace")))
            except WrapperError as error:
                raise WrapperError(f"{beside}: {error}") from None
        else:
            raise WrapperError(f"{path} needs {beside.name} beside it, or pages that fit it")
        templates[wrapper.template].append(entry)
    return templates
