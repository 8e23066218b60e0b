"""The pages of PTX: one for each instruction, and one for each spelling that is a mnemonic of LLVM's records."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.definitions import short_gpu_list
from isa_db.isa.ptx_spellings import WrittenPtx, ptx_instructions, read_ptx
from isa_db.reference.ptx import PtxPage, ptx_caveats, ptx_page
from isa_db.site.blocks import Block, merge
from isa_db.site.instructions import MergedPage
from isa_db.site.lineup import Lineup
from isa_db.site.search import Listing, Meaning
from isa_db.site.terms import is_wanted
from isa_db.sources.ptx.patterns import instruction_of


class PtxPages:
    """An imported source borrows PTX's instructions, but its site has only its own records."""

    def __init__(self, catalog: Catalog, lineup: Lineup, globs: Collection[str], mnemonics: Collection[str]) -> None:
        self._catalog = catalog
        self._lineup = lineup
        self._every = {each.name: each for each in ptx_instructions(catalog) if catalog.curated is catalog}
        self.instructions = {
            name: each
            for name, each in self._every.items()
            if is_wanted(name, globs) and (written := self.read(name)) and written.is_on(lineup.group_of)
        }
        self._mnemonics = defaultdict[str | None, list[str]](list)
        for mnemonic in mnemonics if self._every else ():
            self._mnemonics[instruction_of(mnemonic.split("."), self._every)].append(mnemonic)

    def read(self, name: str) -> WrittenPtx | None:
        return read_ptx(self._catalog, name) if self._every else None

    def page(self, written: WrittenPtx, name: str, records: MergedPage | None) -> tuple[dict[str, object], Listing]:
        """The values for its template, and its row on the front page."""
        lineup = self._lineup
        main = ptx_page(self._catalog, written) if written.spellings else None
        pages = dict(self._on_each_group(written, main)) if main else {}
        forms = merge(lineup, ((number, None, page.forms) for number, page in pages.items()), repr)
        values = {
            "title": name,
            "ptx": main,
            "notes": list(ptx_caveats(written)) if main else [written.why_unknown()],
            "gpus": main and short_gpu_list(self._catalog, main.gpus),
            "groups": tuple(pages),
            "usual": lineup.no_gpu,
            "parts": (records.parts if records else {"syntax": [], "details": []})
            | {"ptx": [Block((lineup.no_gpu,), "", main.forms), *forms] if main else []},
            "mnemonics": [each for each in self._mnemonics[name] if each != name],
        }
        if name not in self.instructions:
            assert records
            return dict(values), records.listing
        suffixes = sorted({word for each in written.spellings for word in each.words})
        keywords = " ".join(filter(None, [self.instructions[name].keywords, *suffixes]))
        meanings = dict.fromkeys((*pages, lineup.no_gpu), Meaning(self.instructions[name].summary))
        return dict(values), Listing(name, keywords, meanings, is_ptx=True)

    def _on_each_group(self, written: WrittenPtx, main: PtxPage) -> Iterator[tuple[int, PtxPage]]:
        """Targets that take the same spellings share a page."""
        pages: dict[tuple[bool, ...], PtxPage] = {}
        for group in self._lineup.groups:
            key = tuple(group.gpu.name in each.targets for each in written.spellings)
            if any(key) and key not in pages:
                try:
                    pages[key] = ptx_page(self._catalog, written, group.gpu)
                except IsadbError:  # It lacks a suffix, as the page's notes say.
                    pages[key] = main
            if key in pages:
                yield group.number, pages[key]
