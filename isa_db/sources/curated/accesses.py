"""What instructions do to registers beyond what LLVM's operand lists say, from data/accesses.tsv and vgpr_msb.tsv."""

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    modes = scope.modes("+1024-addressable-vgprs")
    fields = [
        {**rule, "format": format_name, "role": role, "modes": modes}
        for rule in read_table("vgpr_msb")
        for format_name in rule["formats"].split()
        for role in rule["roles"].split()
        if modes
    ]
    return {"access_rule": scope.every_rule(read_table("accesses")), "vgpr_msb_field": fields}
