"""What a wave starts with, from data/initial_registers.tsv."""

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    sizes = {field["name"]: field["sgprs"] for field in read_table("descriptor")}
    meanings: dict[str, str] = {}
    rows = [
        {
            **rule,
            "modes": modes,
            "position": position,
            "registers": rule["registers"] or sizes[rule["enabled_by"]],
            "least": rule["least"] or ("1" if rule["enabled_by"] else ""),
            "meaning": meanings.setdefault(rule["name"], rule["meaning"]),
        }
        for position, rule in enumerate(read_table("initial_registers"))
        if (modes := scope.modes(rule["gpus"]))
    ]
    return {"initial_register": rows}
