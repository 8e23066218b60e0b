"""Running the rules over modules."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from isa_db.analysis.finding import Finding, Scrutiny
from isa_db.analysis.module import Module
from isa_db.analysis.port import Port, grouped
from isa_db.analysis.routine import Routine
from isa_db.analysis.rules import MODULE_RULES, rules_for
from isa_db.analysis.steps import Steps
from isa_db.analysis.unknowns import skipped_part
from isa_db.codec.codec import Codec
from isa_db.isa.memo import Memo
from isa_db.listing.parallel import map_in_order
from isa_db.objects.stretches import Stretch

_Job = tuple[Module, Stretch | None]  # None for what concerns the whole module


class Checker:
    """Keeps what it learns of each GPU from one module to the next."""

    def __init__(self, scrutiny: Scrutiny) -> None:
        self._scrutiny = scrutiny
        self.steps = Memo(Steps)
        self._rules = Memo(partial(rules_for, scrutiny=scrutiny))
        self.ports = Memo[tuple[Codec, str], Port](lambda key: Port(*key))  # from a GPU and mode to a GPU
        self.skipped: list[Finding] = []  # complete once all modules have been read

    def note_skip(self, file: str, fault: str) -> None:
        finding = skipped_part(file, fault)
        if self._scrutiny.wants(finding.severity, finding.rule, finding.hazard):
            self.skipped.append(finding)

    def check(self, modules: Iterable[Module], processes: int = 1) -> Iterator[Finding]:
        jobs = ((module, stretch) for module in modules for stretch in (*module.stretches, None))
        found = map_in_order(self._run, jobs, lambda job: len(job[1].data) if job[1] else 0, processes)
        return chain(chain.from_iterable(found), self.skipped)

    def check_with_port(self, modules: Iterable[Module], to: str) -> Iterator[Finding]:
        for module in modules:
            yield from chain.from_iterable(self._run((module, stretch)) for stretch in (*module.stretches, None))
            yield from grouped(self.port_uses(module, to))
        yield from self.skipped

    def port_uses(self, module: Module, to: str) -> Iterator[Finding]:
        """A finding for each instruction or directive that must change."""
        for stretch in module.stretches:
            routine = module.routine(stretch, self.steps)
            yield from self._wanted(module, self.ports[routine.codec, to].check(routine))

    def _run(self, job: _Job) -> list[Finding]:
        module, stretch = job
        if stretch:
            return self._findings(module, module.routine(stretch, self.steps))
        return self._wanted(module, (finding for rule in MODULE_RULES for finding in rule(module)))

    def _findings(self, module: Module, routine: Routine) -> list[Finding]:
        """Yields each finding once, even if a `.rept` repeats its line."""
        found = dict.fromkeys(finding for rule in self._rules[routine.codec] for finding in rule(routine))
        wanted = self._wanted(module, found)
        return sorted(wanted, key=lambda each: (each.place.file, each.place.line or each.place.address or 0))

    def _wanted(self, module: Module, findings: Iterable[Finding]) -> list[Finding]:
        return [
            each
            for each in findings
            if self._scrutiny.wants(each.severity, each.rule, each.hazard)
            and {each.rule, each.hazard}.isdisjoint(module.ignored_at(each.place))
        ]
