"""A mnemonic's pages on all GPUs, merged: each part is written once for the GPUs on which it is the same."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.hazards import Role
from isa_db.isa.lookup import search_words
from isa_db.isa.replacements import replacement_of
from isa_db.reference.finding import Found
from isa_db.reference.page import Page, Pages
from isa_db.reference.viewpoint import Viewpoint
from isa_db.site.lanes import drawings
from isa_db.site.lineup import GpuGroup, Lineup


class Block(NamedTuple):
    groups: tuple[int, ...]  # the numbers of the GPU groups on which it shows
    label: str
    value: Any


class Listing(NamedTuple):
    """A mnemonic on the front page."""

    name: str
    summary: str
    keywords: str  # its aliases, its summaries on other GPUs, and other words for it
    facets: dict[int | None, frozenset[tuple[str, str]]]  # on each GPU group: ("format", "VOP2"), ("type", "f32")


class MergedPage(NamedTuple):
    main: Page  # on the GPU that is shown until another is chosen
    parts: dict[str, list[Block]]
    listing: Listing


class _Seen(NamedTuple):
    group: int | None
    wave: int | None  # only where both wave sizes are shown
    view: Viewpoint | None
    page: Page


def merged_page(catalog: Catalog, lineup: Lineup, found: Found, usual_gpu: str | None) -> MergedPage:
    pages = Pages(catalog, found)
    having = {group.number: views for group in lineup.groups if (views := _views(group, found))}
    if any(entry.layout_id for entry in found.entries) and having:
        seen = [
            _Seen(number, view.configuration.wave if len(views) > 1 else None, view, pages.on(view))
            for number, views in having.items()
            for view in views
        ]
    else:
        seen = [_Seen(None, None, None, pages.on(None))]
    usual = lineup.group_of.get(usual_gpu or "")
    main = next((each.page for each in seen if usual and each.group == usual.number), seen[-1].page)
    readers: dict[str, Callable[[_Seen], Hashable]] = {
        "summary": lambda each: each.page.explanation.summary,
        "explanation": lambda each: each.page.explanation.paragraphs(),
        "syntax": lambda each: _syntax(each.page),
        "bits": lambda each: _bits(each.page),
        "lanes": lambda each: each.view and drawings(each.view, each.page.explanation.matrix),
        "details": lambda each: _details(each.page),
        "history": lambda each: each.page.history,
    }
    parts = {
        name: _merge(lineup, ((each.group, each.wave, read(each)) for each in seen)) for name, read in readers.items()
    }
    for role in Role:
        lines = (
            (each.group, None, line) for each in seen for line in each.page.explanation.hazards if line.role is role
        )
        parts[role] = _merge(lineup, lines)
    lacking = [group for group in lineup.groups if group.number not in having and seen[0].view]
    replacements = (
        (each.number, None, replacement_of(catalog, found.name, each.views[0].configuration)) for each in lacking
    )
    parts["replacement"] = _merge(lineup, replacements)
    parts["absent"] = _merge(lineup, ((group.number, None, True) for group in lacking))
    return MergedPage(main, parts, _listing(catalog, found, having, [main, *(each.page for each in seen)]))


def _views(group: GpuGroup, found: Found) -> list[Viewpoint]:
    """The first mode that has it. A matrix lies differently in each wave size, so it gets the first of each."""
    samples = {entry.mode_set_id: entry for entry in found.entries}.values()
    views: dict[int | None, Viewpoint] = {}
    for view in group.views:
        if any(map(view.has, samples)):
            views.setdefault(view.configuration.wave, view)
            if found.name not in view.matrices:
                break
    return list(views.values())


def _syntax(page: Page) -> Hashable:
    forms = tuple(form._replace(bits=None, records=()) for form in page.usage.forms if form.syntax)
    return (page.usage._replace(forms=forms, properties=()), page.aliases) if forms or page.usage.operands else None


def _bits(page: Page) -> Hashable:
    forms = page.usage.forms
    return tuple(
        (number if forms[1:] else None, form.label, form.bits) for number, form in enumerate(forms, 1) if form.bits
    )


def _details(page: Page) -> Hashable:
    return page.usage.properties, page.latencies, page.record_names, page.relatives


def _merge(lineup: Lineup, values: Iterable[tuple[int | None, int | None, Hashable]]) -> list[Block]:
    """The newest GPUs come first. An empty value gets no block."""
    places: dict[Hashable, dict[int | None, list[int | None]]] = defaultdict(lambda: defaultdict(list))
    for group, wave, value in values:
        if value:
            places[value][group].append(wave)
    blocks = []
    for value, waves in places.items():
        by_wave = defaultdict(list)
        for group in (group for group in waves if group is not None):
            by_wave[waves[group][0] if len(waves[group]) == 1 else None].append(group)
        label = "; ".join(lineup.label(each) + (f" in wave{wave}" if wave else "") for wave, each in by_wave.items())
        blocks.append(Block(tuple(group for group in waves if group is not None), label, value))
    return sorted(blocks, key=lambda block: -max(block.groups, default=0))


def _listing(catalog: Catalog, found: Found, having: dict[int, list[Viewpoint]], pages: list[Page]) -> Listing:
    summary, *others = dict.fromkeys(
        page.explanation.summary.text if page.explanation.summary else "" for page in pages
    )
    aliases = dict.fromkeys(name for page in pages for name in page.aliases)
    types = {page.configuration and page.configuration.processor: page.explanation.data_types for page in pages}
    by_kind = {(entry.mode_set_id, entry.format, entry.behaviour_ids[:2]): entry for entry in found.entries}

    def facets(views: list[Viewpoint]) -> frozenset[tuple[str, str]]:
        entries = [entry for entry in by_kind.values() if not views or any(view.has(entry) for view in views)]
        behaviours = map(catalog.behaviour, entries)
        flags = {flag for each in behaviours for flag in (*(each.flags or ()), *(each.target_flags or ()))}
        data_types = types.get(views[0].configuration.processor if views else None, pages[0].explanation.data_types)
        return frozenset(
            {("format", entry.format) for entry in entries if entry.format}
            | {("type", each.name) for each in data_types}
            | {("flag", flag) for flag in flags}
        )

    places: dict[int | None, list[Viewpoint]] = dict(having.items()) or {None: []}
    return Listing(
        found.name,
        summary,
        " ".join([*aliases, *others, *search_words(catalog, found.name)]),
        {key: facets(each) for key, each in places.items()},
    )
