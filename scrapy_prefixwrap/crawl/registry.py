"""Keep the layouts that a crawl uses in step with the store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.errors import LearningError, StoreError, WrapperError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store import Store, StoredPage, Version
from scrapy_prefixwrap.templates.dispatcher import Dispatcher
from scrapy_prefixwrap.templates.jobs import Draft, LayoutData
from scrapy_prefixwrap.templates.layout import Layout, Profile
from scrapy_prefixwrap.wrapper import Wrapper

MAX_LAYOUTS = 4
"""Layouts in use for one template. A further one retires the one unseen for longest."""
MAX_VERSIONS = 1000
"""Versions of one template. All are kept, so one that never settles would fill the store."""
MAX_FORKS = 20
"""The latest versions whose field names a new one must not reuse. Each has the earlier ones."""


class Registry:
    def __init__(self, spool: Spool, dispatcher: Dispatcher) -> None:
        self._spool = spool
        self._dispatcher = dispatcher
        self._revision: int | None = None
        self._layouts: dict[tuple[str, int], Layout] = {}
        self._use(spool.call_at_start(self._load))

    @property
    def templates(self) -> dict[str, list[Layout]]:
        return self._dispatcher.router.templates

    async def sync(self) -> bool:
        """Take up what other workers or commands have changed. Return whether anything had."""
        return self._use(await self._spool.call(self._load))

    async def known(self, layout: Layout) -> LayoutData:
        """Return what the subprocess needs in order to learn a new version from *layout*."""
        profile = replace(layout.profile, history=layout.monitor.history)
        has_siblings = len(self.templates.get(layout.template, ())) > 1

        def read(store: Store) -> LayoutData:
            history = store.history(layout.template)
            samples = store.samples(layout.template, layout.number)
            # Otherwise each version has all the names of those before it.
            has_forks = has_siblings or any(each.cause == "rollback" for each in history)
            others = [each.wrapper for each in _since_edit(history)[-MAX_FORKS:] if has_forks]
            pages = [each.page() for each in samples]
            return LayoutData(
                store.version(layout.template, layout.number).wrapper, profile, pages, others
            )

        return await self._spool.call(read)

    async def add(
        self, template: str, draft: Draft, pages: Sequence[Page], replaced: Sequence[Layout] = ()
    ) -> Layout:
        """Store a new version, in use beside the template's other layouts, and route to it."""
        layouts = self.templates.get(template, [])
        if layouts and layouts[0].number >= MAX_VERSIONS:
            raise LearningError(f"template {template!r} is at the limit of {MAX_VERSIONS} versions")
        others = sorted((x for x in layouts if x not in replaced), key=lambda x: -x.last_page)
        version = Version(
            template,
            layouts[0].number + 1 if layouts else 1,
            draft.cause,
            draft.wrapper,
            draft.profile.dumps(),
            tuple(layout.number for layout in others[: MAX_LAYOUTS - 1]),
            draft.note,
        )
        samples = [StoredPage(page.url or "", page.text) for page in pages]
        added = await self._spool.call(lambda store: store.add(version, samples))
        await self.sync()
        if not added or (template, version.number) not in self._layouts:
            raise StoreError(f"template {template!r} was changed by someone else meanwhile")
        return self._layouts[template, version.number]

    def _load(self, store: Store) -> tuple[int, list[Layout], dict[str, int]] | None:
        """Read what has changed. It runs in the store's thread, since loading can be slow."""
        if (revision := store.revision()) == self._revision:
            return None
        pins, layouts = store.pins(), []
        for template, number in sorted((store.newest() | pins).items()):
            current = self.templates.get(template)
            if current and current[0].number == number:
                layouts += current
            else:
                versions = store.in_use(template)
                layouts += (self._layouts.get((template, v.number)) or _layout(v) for v in versions)
        # Learning them anew could give their fields other names.
        if gone := {name for name, _ in self._layouts} - {each.template for each in layouts}:
            raise StoreError(f"the store has lost the templates {', '.join(sorted(gone))}")
        return revision, layouts, pins

    def _use(self, loaded: tuple[int, list[Layout], dict[str, int]] | None) -> bool:
        if loaded is None:
            return False
        self._revision, layouts, pins = loaded
        gone = {each.template: each for each in set(self._layouts.values()).difference(layouts)}
        for layout in layouts:
            is_new = (layout.template, layout.number) not in self._layouts
            if is_new and layout.cause == "widened" and layout.template in gone:
                layout.follow(gone[layout.template])
        self._layouts = {(layout.template, layout.number): layout for layout in layouts}
        for layout in layouts:
            layout.pinned = layout.template in pins
        self._dispatcher.use(layouts)
        return True


def _since_edit(history: list[Version]) -> list[Version]:
    """Return the versions since the last edit, so that names a user replaced do not come back."""
    edits = [min((v.number, *v.beside)) for v in history if v.cause in ("edited", "imported")]
    return history[max(edits, default=1) - 1 :]


def _layout(version: Version) -> Layout:
    try:
        wrapper, profile = Wrapper.loads(version.wrapper), Profile.loads(version.profile)
    except WrapperError as error:
        where = f"version {version.number} of template {version.template!r}"
        raise StoreError(f"cannot use {where}: {error}") from None
    return Layout(version.template, version.number, version.cause, wrapper, profile)
