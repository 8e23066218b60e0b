"""Every instruction of a GPU, in the order that a decoder should try them."""

from collections import Counter

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Entry
from isa_db.isa.precedence import decode_rank
from isa_db.reference.viewpoint import Viewpoints, gpu_notes


def ordered_entries(views: Viewpoints) -> tuple[list[Entry], list[str]]:
    """Of the records whose fixed bits match an instruction, the first is the decoder's choice. With notes.

    That holds for the GPU's default mode, or the one that was asked for. Records of its other modes follow.
    """
    assert views.gpu
    catalog, view, source = views.catalog, views.only(), views.catalog.table_set.source
    entries, unknown = views.gpu.entries()
    if not entries and unknown:
        raise IsadbError(f"source {source} does not say which instructions {view.configuration.processor} has")
    entries.sort(key=lambda entry: (not view.has(entry), decode_rank(catalog, entry, view.configuration)))
    notes = gpu_notes(catalog, views.gpu, unknown)
    uses = Counter(entry.layout_id for entry in entries)
    if unmasked := sum(count for each, count in uses.items() if not ((layout := catalog.layout(each)) and layout.mask)):
        notes.append(f"source {source} does not give the fixed bits of {unmasked:,} of these records")
    return entries, notes
