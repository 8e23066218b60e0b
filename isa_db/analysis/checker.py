"""Running the rules over modules."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from isa_db.analysis.descriptors import unmatched_kernels
from isa_db.analysis.finding import Finding, Scrutiny
from isa_db.analysis.module import Module
from isa_db.analysis.routine import Routine
from isa_db.analysis.rules import rules_for
from isa_db.analysis.steps import Steps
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

    def check(self, modules: Iterable[Module], processes: int = 1) -> Iterator[Finding]:
        jobs = ((module, stretch) for module in modules for stretch in (*module.stretches, None))
        found = map_in_order(self._run, jobs, lambda job: len(job[1].data) if job[1] else 0, processes)
        return filter(self._is_wanted, chain.from_iterable(found))

    def check_with_port(self, modules: Iterable[Module], to: str) -> Iterator[Finding]:
        return filter(self._is_wanted, self._with_port(modules, to))

    def _is_wanted(self, finding: Finding) -> bool:
        return self._scrutiny.wants(finding.severity, finding.rule, finding.hazard)

    def _with_port(self, modules: Iterable[Module], to: str) -> Iterator[Finding]:
        from isa_db.analysis.port import Port

        ports = Memo[Codec, Port](lambda codec: Port(codec, to))
        for module in modules:
            for stretch in module.stretches:
                routine = module.routine(stretch, self._steps)
                ports[routine.codec].add(routine)
                yield from self._findings(routine)
            yield from unmatched_kernels(module)
            for port in ports.values():
                yield from port.take_findings()

    def _run(self, job: _Job) -> list[Finding]:
        module, stretch = job
        return self._findings(module.routine(stretch, self._steps)) if stretch else list(unmatched_kernels(module))

    def _findings(self, routine: Routine) -> list[Finding]:
        """Each once, though a `.rept` may give it many times."""
        found = dict.fromkeys(finding for rule in self._rules[routine.codec] for finding in rule(routine))
        return sorted(found, key=lambda each: (each.place.file, each.place.line or each.place.address or 0))
