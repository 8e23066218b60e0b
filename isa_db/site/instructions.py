"""A mnemonic's page, for all GPUs."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.facts import Fact
from isa_db.isa.hazards import Role
from isa_db.isa.lookup import search_words
from isa_db.reference.explanation import LEADING
from isa_db.reference.finding import Found
from isa_db.reference.hardware.lane_samples import instruction_maps
from isa_db.reference.page import Page, Pages
from isa_db.reference.page.instead import StandIns
from isa_db.reference.viewpoint import Viewpoint, mode_text, usual_gpu
from isa_db.site.blocks import Block, merge
from isa_db.site.lanes import drawings
from isa_db.site.lineup import GpuGroup, Lineup
from isa_db.site.search import Listing, Meaning


class ModeNote(NamedTuple):
    text: str  # "wave32 true16"
    is_default: bool
    true16: bool | None  # None where its operands are written alike in true16 and fake16 mode


class MergedPage(NamedTuple):
    main: Page
    usual: int | None  # the group that is shown until a GPU is chosen
    parts: dict[str, list[Block]]
    listing: Listing


class _Seen(NamedTuple):
    group: int | None
    wave: int | None  # only where both wave sizes are shown
    view: Viewpoint | None
    page: Page


def merged_page(catalog: Catalog, lineup: Lineup, found: Found) -> MergedPage:
    seen = _on_each_group(catalog, lineup, found)
    usual = lineup.group_of.get(usual_gpu(catalog, found.entries) or "")
    main = next((each for each in seen if usual and each.group == usual.number), seen[-1])
    readers: dict[str, Callable[[_Seen], Hashable]] = {
        "mode": lambda each: _mode(lineup, found, each),
        "summary": lambda each: each.page.explanation.summary,
        "behaviour": lambda each: _paragraphs(each.page, are_leading=True),
        "syntax": lambda each: _syntax(each.page),
        "facts": lambda each: _paragraphs(each.page, are_leading=False),
        "matrices": lambda each: each.view and drawings(each.view, each.page.explanation.matrix),
        "briefs": lambda each: tuple(
            {line.rule: line.brief for line in each.page.explanation.hazards if line.brief}.items()
        ),
        "bits": lambda each: _bits(each.page),
        "history": lambda each: each.page.history,
        "details": lambda each: _details(each.page),
    }
    parts = {
        name: merge(lineup, ((each.group, each.wave, read(each)) for each in seen)) for name, read in readers.items()
    }
    for role in Role:
        lines = ((each.group, line) for each in seen for line in each.page.explanation.hazards if line.role is role)
        parts[role] = merge(lineup, ((group, None, (line.rule, line.text)) for group, line in lines))
    maps = ((each.group, each.wave, instruction_maps(each.view, each.page)) for each in seen if each.view)
    parts["lanes"] = merge(lineup, maps, repr)
    parts |= _where_absent(catalog, lineup, found, seen)
    return MergedPage(main.page, main.group, parts, _listing(catalog, lineup, main.page, seen))


def _on_each_group(catalog: Catalog, lineup: Lineup, found: Found) -> list[_Seen]:
    pages = Pages(catalog, found)
    groups = lineup.groups if any(entry.layout_id for entry in found.entries) else []
    seen = [
        _Seen(group.number, view.configuration.wave if len(views) > 1 else None, view, pages.on(view))
        for group in groups
        for views in [_views(group, found)]
        for view in views
    ]
    return seen or [_Seen(None, None, None, pages.on(None))]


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


def _where_absent(catalog: Catalog, lineup: Lineup, found: Found, seen: list[_Seen]) -> dict[str, list[Block]]:
    having = {each.group for each in seen}
    if None in having or not (lacking := [group for group in lineup.groups if group.number not in having]):
        return {"absent": [], "replacement": []}
    stand_ins = StandIns(catalog, found.name)
    every = {group.number: stand_ins.on(group.views[0]) for group in lacking}
    return {
        "absent": merge(lineup, ((number, None, each._replace(replacement=None)) for number, each in every.items())),
        "replacement": merge(lineup, ((number, None, each.replacement) for number, each in every.items())),
    }


def _mode(lineup: Lineup, found: Found, seen: _Seen) -> ModeNote | None:
    """None on a GPU with one mode. A page that shows both wave sizes has the note of the first."""
    if seen.group is None or not seen.view or len(views := lineup.groups[seen.group].views) == 1:
        return None
    mode, catalog = seen.view.configuration, seen.view.catalog
    if seen.wave and seen.wave != views[0].configuration.wave:
        return None
    samples = {entry.fact_set_id: entry for entry in found.entries}.values()
    has_halves = any(Fact.HAS_HALVES in catalog.facts(entry) for entry in samples)
    text = mode_text(mode._replace(wave=None) if seen.wave else mode)
    return ModeNote(text, seen.view is views[0], mode.true16 if has_halves else None) if text else None


def _paragraphs(page: Page, are_leading: bool) -> Hashable:
    return tuple(each for each in page.explanation.paragraphs() if (each[0] in LEADING) == are_leading)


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


def _listing(catalog: Catalog, lineup: Lineup, main: Page, seen: list[_Seen]) -> Listing:
    def meaning(page: Page) -> Meaning:
        summary = page.explanation.summary
        return Meaning(summary.text if summary else "", page.aliases, page.explanation.kinds)

    everywhere = range(lineup.no_gpu)
    meanings = {lineup.no_gpu: meaning(main)} | {
        group: meaning(each.page) for each in seen for group in (everywhere if each.group is None else [each.group])
    }
    return Listing(main.name, " ".join(search_words(catalog, main.name)), meanings)
