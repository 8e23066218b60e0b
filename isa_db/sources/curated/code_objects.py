"""How code objects state their processor and wave size, from data/objects."""

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    known = {processor.name for processor in scope.tables.processors}
    return {
        "generic_member": [
            {"generic": row["name"], "gpu": gpu}
            for row in read_table("objects/generic_processors")
            for gpu in row["members"].split()
            if {row["name"], gpu} <= known
        ],
        "retired_processor": read_table("objects/retired_processors"),
        "isa_version": read_table("objects/isa_versions"),
        "shader_stage": read_table("objects/pal_stages"),
    }
