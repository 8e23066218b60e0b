"""The page of an instruction, as a value that the terminal and the site render."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from isa_db.isa import lookup
from isa_db.isa.accesses import access_rules
from isa_db.isa.bit_fields import bit_fields
from isa_db.isa.builtins import builtins_giving
from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.data_types import data_types_of
from isa_db.isa.definitions import short_gpu_list
from isa_db.isa.facts import Fact
from isa_db.isa.gpus import Configuration
from isa_db.isa.memo import Memo
from isa_db.isa.modifiers import modifier_meanings
from isa_db.isa.summaries import Meaning, Summary, meanings_of
from isa_db.reference.explanation import Explanation, explain
from isa_db.reference.finding import Found
from isa_db.reference.page.forms import is_varied
from isa_db.reference.page.hardware import descriptors_read, explained_modifiers
from isa_db.reference.page.history import Era, History
from isa_db.reference.page.usage import Usage, mixes_operations, usage_of
from isa_db.reference.viewpoint import Viewpoint


class Page(NamedTuple):
    """An instruction in one mode of one GPU or, where `configuration` is None, as the source declares it."""

    name: str
    configuration: Configuration | None
    is_pseudo: bool
    explanation: Explanation
    other_meanings: tuple[tuple[str, str], ...]  # GPUs, and the summary that the same name has there
    usage: Usage
    aliases: tuple[str, ...]
    latencies: tuple[int, ...]
    gpus: str | None  # those that have the name, in short
    relatives: tuple[str, ...]  # the real records of a pseudo, or the pseudo of a record
    history: tuple[Era, ...]

    @property
    def record_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for form in self.usage.forms for name in form.records))


class Pages:
    """The pages of one name. What is the same on several GPUs is worked out once."""

    def __init__(self, catalog: Catalog, found: Found) -> None:
        self._catalog = catalog
        self._found = found
        self._usages: dict[tuple[object, ...], Usage] = {}
        self._histories = Memo[str, History](lambda mnemonic: History(catalog, mnemonic))
        self._meanings = Memo[str | None, list[Meaning]](lambda mnemonic: meanings_of(catalog, mnemonic))

    def on(self, view: Viewpoint | None) -> Page:
        catalog, found = self._catalog, self._found
        entries = _in_mode(view, found.entries) if view else found.entries
        mnemonic = found.mnemonic_of(entries[0])
        is_pseudo = all(map(catalog.is_pseudo, entries))
        explanation = explain(catalog, view, entries[0], mnemonic, entries)
        if not entries[0].layout_id:  # PTX has its types by record, and a name such as wgmma finds several operations
            types = {each.name: each for entry in entries for each in data_types_of(catalog, entry)}
            summary = None if mixes_operations(catalog, entries) else explanation.summary
            explanation = explanation._replace(summary=summary, data_types=tuple(types.values()))
        if view and mnemonic:
            explanation = explanation._replace(
                modifiers=explained_modifiers(view, mnemonic, entries),
                structures=descriptors_read(view, entries[0]),
                builtins=tuple(
                    builtins_giving(catalog, mnemonic, {each.extension for each in entries}, [view.configuration])
                ),
            )
        reals = [real for entry in entries for real in lookup.real_records(catalog, entry)] if is_pseudo else []
        pseudos = [entry.pseudo for entry in entries if entry.pseudo and found.is_record]
        is_timed = explanation.matrix and explanation.matrix.cycles  # by the manual, which is better than LLVM's model
        latencies = {catalog.latency(each, view.configuration.processor) for each in entries if view and not is_timed}
        return Page(
            name=found.name,
            configuration=view.configuration if view else None,
            is_pseudo=is_pseudo,
            explanation=explanation,
            other_meanings=self._other_meanings(mnemonic, explanation.summary),
            usage=self._usage(view, entries, mnemonic),
            aliases=_aliases(view, mnemonic) if view and mnemonic else (),
            latencies=tuple(sorted(filter(None, latencies))),
            gpus=self._gpus,
            relatives=tuple([real.name for real in reals] + pseudos),
            history=self._history(view, reals[-1] if reals else entries[0]),
        )

    def _usage(self, view: Viewpoint | None, entries: list[Entry], mnemonic: str | None) -> Usage:
        """GPUs share one where the same records admit the same operands."""
        catalog = self._catalog
        meanings = modifier_meanings(catalog, mnemonic or "", view.configuration) if view else {}
        admitted = [tuple(view.admits(entry) or ()) for entry in _samples(catalog, entries)] if view else []
        fields = [bit_fields(catalog, entries[0], view.configuration.mode_id)] if view else []
        key: tuple[object, ...] = *fields, view and view.configuration.wave, *admitted, *meanings.items()
        key += tuple(entry.id for entry in entries)
        key += tuple(access_rules(catalog, entries[-1], view.configuration)) if view else ()
        if key not in self._usages:
            self._usages[key] = usage_of(catalog, view, self._found._replace(entries=entries), meanings)
        return self._usages[key]

    def _other_meanings(self, mnemonic: str | None, summary: Summary | None) -> tuple[tuple[str, str], ...]:
        gpus = defaultdict[str, list[str]](list)
        for meaning in self._meanings[mnemonic]:
            if summary and meaning.summary.text != summary.text:
                gpus[meaning.summary.text] += meaning.gpus
        return tuple((short_gpu_list(self._catalog, names), text) for text, names in gpus.items())

    @cached_property
    def _gpus(self) -> str | None:
        catalog, found = self._catalog, self._found
        entries = found.entries if found.is_record else lookup.with_mnemonics(catalog, [found.name]) or found.entries
        lists = [catalog.gpus(each) for each in {entry.mode_set_id for entry in entries}]
        gpus = [gpu for each in lists for gpu in each or ()]
        return None if None in lists and not gpus else short_gpu_list(catalog, gpus)

    def _history(self, view: Viewpoint | None, entry: Entry) -> tuple[Era, ...]:
        origins = [view.configuration.processor] if view else self._catalog.gpus(entry.mode_set_id)
        mnemonic = self._found.mnemonic_of(entry)
        return self._histories[mnemonic].seen_from(origins[0]) if mnemonic and origins and entry.format else ()


def _samples(catalog: Catalog, entries: list[Entry]) -> Iterable[Entry]:
    """A record for each way to write operands. Of an image's hundreds, and of pairs, one for each format."""
    return {entry.format if is_varied(catalog, entry) else entry.syntax_id: entry for entry in entries}.values()


def _in_mode(view: Viewpoint, entries: list[Entry]) -> list[Entry]:
    """The records to show in this mode.

    Of true16 and fake16 twins it takes the one that the mode is meant for. It leaves out stores with tfe, which can be
    decoded but not written.
    """
    facts, wants_halves = view.catalog.facts, bool(view.configuration.true16)
    present = list(filter(view.has, entries))
    written = [entry for entry in present if Fact.STORES_WITH_TFE not in facts(entry)] or present
    return [entry for entry in written if (Fact.HAS_HALVES in facts(entry)) == wants_halves] or written


def _aliases(view: Viewpoint, mnemonic: str) -> tuple[str, ...]:
    here = view.catalog.mode_sets(view.configuration.mode_id)
    aliases = lookup.aliases_touching(view.catalog, [mnemonic])
    return tuple(each.name for each in aliases if each.name != mnemonic and each.mode_set_id in here)
