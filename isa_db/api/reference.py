"""Looking things up: pages, comparisons and exports."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isa_db.api.opened import Opened, warn
from isa_db.errors import IsadbError

if TYPE_CHECKING:
    from isa_db.isa.catalog import Catalog
    from isa_db.isa.replacements import Replacement
    from isa_db.reference.article import Article
    from isa_db.reference.compare.gpus import GpuDiff
    from isa_db.reference.compare.sources import SourceDiff
    from isa_db.store.shipped import Progress

_MOST_SITE_PROCESSES = 4  # each takes about 600 MB
_SITE_JOB_WEIGHT = 512  # so that a batch is 64 neighbouring mnemonics, which share much of their work


class LookingUp(Opened):
    def look_up(self, name: str, gpu: str | None = None, mattr: str | None = None, wave: int | None = None) -> Article:
        """What `isadb show` prints, as typed values. Raises IsadbError, with the cause, where the GPU lacks it."""
        from isa_db.isa.lookup import release_with_record
        from isa_db.reference.article import Article
        from isa_db.reference.viewpoint import Viewpoints

        refusals = []
        likeliest = self._catalog_of(gpu or name)
        for catalog in self._catalogs() if gpu is None and likeliest is self._catalog else [likeliest]:
            try:
                return Article(Viewpoints(catalog, gpu, mattr, wave), name)
            except IsadbError as error:
                refusals.append(error)
        if older := release_with_record(likeliest, name.strip()):
            article = Article(Viewpoints(older, gpu, mattr, wave), name)
            article.notes.append(f"{name.strip()} is a record of {older.table_set.source} that LLVM has since dropped")
            return article
        raise refusals[0]

    def show(
        self, name: str, gpu: str | None = None, mattr: str | None = None, wave: int | None = None
    ) -> list[dict[str, Any]]:
        """What `isadb show --format json` gives."""
        return self.look_up(name, gpu, mattr, wave).as_json()

    def diff(self, old: str, new: str, mattr: str | None = None, wave: int | None = None) -> GpuDiff:
        """The mnemonics that GPU `new` added, removed, renamed and changed."""
        from isa_db.isa.definitions import names_a_gpu
        from isa_db.isa.presence import Presence
        from isa_db.reference.compare.gpus import ComparedGpu, compare_gpus

        catalog, other = self._catalog_of(old), self._catalog_of(new)
        if other is not catalog and names_a_gpu(catalog, old) and names_a_gpu(other, new):
            ours, theirs = catalog.table_set.target, other.table_set.target
            raise IsadbError(f"{old} is a GPU of {ours} and {new} one of {theirs}, which share no instructions")
        diff = compare_gpus(
            catalog, *(ComparedGpu(catalog, Presence(catalog, each, mattr, wave)) for each in (old, new))
        )
        warn(diff.notes)
        return diff

    def replacements(self, mnemonics: list[str], gpu: str) -> dict[str, Replacement]:
        """What to write on a GPU for those of the mnemonics that it lacks, where that is known and no mere rename."""
        from isa_db.isa.presence import Presence
        from isa_db.reference.compare.gpus import replacements_on

        catalog = self._catalog_of(gpu)
        return replacements_on(catalog, Presence(catalog, gpu), mnemonics)

    def diff_sources(self, old: str, new: str, target: str | None = None) -> SourceDiff:
        """What source `new` added, removed and changed."""
        from isa_db.reference.compare.sources import compare_sources, read_sources

        diff = compare_sources(*read_sources(self._connection, old, new, target or self._chosen[1]), (old, new))
        warn(diff.notes)
        return diff

    def export(self, gpu: str, mattr: str | None = None, wave: int | None = None) -> list[dict[str, Any]]:
        """Every record of a GPU as `show` gives it, in the order that a decoder should try them."""
        from isa_db.reference.export import ordered_entries
        from isa_db.reference.records import Describer
        from isa_db.reference.viewpoint import Viewpoints

        views = Viewpoints(self._catalog_of(gpu), gpu, mattr, wave)
        entries, notes = ordered_entries(views)
        warn(notes)
        return Describer(views).describe(entries)

    def export_document(self, gpu: str, mattr: str | None = None, wave: int | None = None) -> dict[str, Any]:
        """The records of one mode with all that a decoder and a printer need. `export_schema` describes it."""
        from isa_db.reference.export.document import export_document
        from isa_db.reference.viewpoint import Viewpoints

        return export_document(Viewpoints(self._catalog_of(gpu), gpu, mattr, wave))

    @staticmethod
    def export_schema() -> dict[str, Any]:
        from isa_db.reference.export.document import schema

        return schema()

    def write_site(
        self,
        folder: str | os.PathLike[str],
        *,
        gpus: Sequence[str] = (),
        names: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> int:
        """Writes the reference as static pages, and returns their number. `gpus` and the globs in `names` narrow it.

        It covers every target of the source, unless the database was opened with one.
        """
        from isa_db.listing.parallel import map_in_order, usable_cores
        from isa_db.site import write_site

        targets = {gpu: self._catalog_of(gpu).table_set.target for gpu in gpus}
        wanted = {each: [gpu for gpu in gpus if targets[gpu] == each.table_set.target] for each in self._catalogs()}
        catalogs = {catalog: own for catalog, own in wanted.items() if own or not gpus}
        processes = min(usable_cores(), _MOST_SITE_PROCESSES)
        run = partial(map_in_order, operator.call, weigh=lambda _: _SITE_JOB_WEIGHT, processes=processes)
        return write_site(Path(folder), catalogs, names, run, progress)

    def _catalogs(self) -> Iterator[Catalog]:
        """That of the target which was chosen or, if none was, those of all the source's targets."""
        from isa_db.isa.targets import other_targets

        yield self._catalog
        yield from () if self._chosen[1] else other_targets(self._catalog)

    def _catalog_of(self, gpu: str) -> Catalog:
        from isa_db.isa.targets import catalog_for

        return catalog_for(self._catalog, self._chosen[1], [gpu])


def export_lines(database: LookingUp, gpu: str, mattr: str | None, wave: int | None) -> list[bytes]:
    """`Database.export` as a line of JSON for each record, made on all cores. It forks, so it is not public."""
    from isa_db.listing.parallel import LEAST_SHARE, map_in_order, usable_cores
    from isa_db.reference.export import ordered_entries
    from isa_db.reference.export.lines import json_lines
    from isa_db.reference.viewpoint import Viewpoints

    views = Viewpoints(database._catalog_of(gpu), gpu, mattr, wave)
    entries, notes = ordered_entries(views)
    warn(notes)
    run = partial(map_in_order, operator.call, weigh=lambda _: LEAST_SHARE, processes=usable_cores())
    return json_lines(views, entries, run)
