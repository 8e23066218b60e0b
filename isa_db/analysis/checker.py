"""Running the rules over modules."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from isa_db.analysis.finding import Finding, Scrutiny
from isa_db.analysis.module import Module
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
        self._steps = Memo(Steps)
        self._rules = Memo(partial(rules_for, scrutiny=scrutiny))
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
        from isa_db.analysis.port import Port, grouped

        ports = Memo[Codec, Port](lambda codec: Port(codec, to))
        for module in modules:
            changes = []
            for stretch in module.stretches:
                routine = module.routine(stretch, self._steps)
                changes += self._wanted(module, ports[routine.codec].check(routine))
                yield from self._findings(module, routine)
            yield from self._run((module, None))
            yield from grouped(changes)
        yield from self.skipped

    def _run(self, job: _Job) -> list[Finding]:
        module, stretch = job
        if stretch:
            return self._findings(module, module.routine(stretch, self._steps))
        return self._wanted(module, (finding for rule in MODULE_RULES for finding in rule(module)))

    def _findings(self, module: Module, routine: Routine) -> list[Finding]:
        """Each once, though a `.rept` may give it many times."""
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
