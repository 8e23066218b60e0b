"""The wait counters, what raises them and what waits for them."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import OfMnemonic, WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, Column, described, view

_ORIGIN = "Where the fact comes from."


class GpuCounter(Entity):
    """A counter of accesses that have not completed."""

    __tablename__ = "wait_counter"
    name: Mapped[str]
    mode_set_id: Mapped[WhereItHolds]
    bits: Mapped[int]
    stalls: Mapped[bool] = doc(
        "1 if LLVM relies on a full counter to hold back the next access, and so leaves out the wait."
    )
    wait: Mapped[str] = doc("The instruction that waits until at most {} accesses are left.")
    meaning: Mapped[str]
    origin: Mapped[str] = doc(_ORIGIN)
    setting: Mapped[str | None] = doc(
        "REGISTER.FIELD=VALUE, if the program must wait for it only in that mode, and the hardware does so otherwise."
    )


class RaisedCounter(OfMnemonic):
    """A wait counter that a mnemonic raises."""

    __tablename__ = "raised_counter"
    __table_args__ = (index_by("mnemonic"),)
    counter: Mapped[str]
    only_if: Mapped[str] = doc(
        "Words that must all hold, or with ! must not: `result` if it writes a register, or a modifier or "
        "target that it is written with, which may end in * (gds, pos*). '' for always."
    )
    queue: Mapped[str | None] = doc(
        "Accesses of one counter and queue complete in order. NULL: in any order, so only a wait for 0 is safe."
    )
    guards: Mapped[str] = doc(
        "What the wait makes safe. completion: the result and the effect on memory; "
        "lds: reading what it copies to LDS; data, sources: overwriting the stored or all vector registers; "
        "replay: overwriting any source; lds_address: as completion, if the address is in LDS."
    )
    write_order: Mapped[str | None] = doc(
        "Two loads with the same value here write one register in order. NULL: with no other load."
    )
    origin: Mapped[str] = doc(_ORIGIN)
    split_queue: Mapped[str | None] = doc(
        "Of a flat access: its queue where the workgroup is split and has no LDS. NULL: it is not raised there."
    )
    is_caution: Mapped[bool | None] = doc("1 if only LLVM guards this, and AMD's own kernels do not.")


class ExpertCounter(OfMnemonic):
    """A counter that a mnemonic raises, and that a program must wait for only in expert scheduling mode."""

    __tablename__ = "expert_counter"
    __table_args__ = (index_by("mnemonic"),)
    counter: Mapped[str]
    queue: Mapped[str] = doc("Instructions of one counter and queue are counted off in order.")
    guards: Mapped[str] = doc(
        "What the wait makes safe. alu_result: using its VGPRs outside the VALU; vgpr_sources: overwriting the VGPRs "
        "that it reads; nothing: it only counts as a later member of the queue."
    )
    lag: Mapped[int | None] = doc("Of a slow instruction: it is done once so many later members of this queue are.")
    origin: Mapped[str] = doc(_ORIGIN)


class CounterWait(OfMnemonic):
    """A wait counter that a mnemonic waits for."""

    __tablename__ = "counter_wait"
    counter: Mapped[str]
    operand: Mapped[str | None] = doc("The operand that holds the count. NULL: it always waits for 0.")
    mask: Mapped[int | None] = doc("The count's bits in that operand.")
    origin: Mapped[str] = doc(_ORIGIN)
    is_implied: Mapped[bool | None] = doc("1 if it waits only as a side effect, on which LLVM 22 does not rely.")


VIEWS = [
    view(
        "wait_counters",
        "The wait counters of each GPU.",
        on_each_gpu(GpuCounter),
        Column("counter", "y.name"),
        *described("y", GpuCounter, "bits stalls wait meaning origin"),
        *GPU,
        *described("y", GpuCounter, "setting"),
    ),
    view(
        "instruction_counters",
        "The wait counters that a mnemonic raises, with a row for each GPU.",
        on_each_gpu(RaisedCounter),
        *described("y", RaisedCounter, "mnemonic counter only_if"),
        Column("in_order", "y.queue IS NOT NULL", "1 if it completes in order with the others of its queue."),
        *described("y", RaisedCounter, "queue guards write_order origin"),
        *GPU,
    ),
    view(
        "expert_counters",
        "The counters that a mnemonic also raises in expert scheduling mode, with a row for each GPU.",
        on_each_gpu(ExpertCounter),
        *described("y", ExpertCounter, "mnemonic counter queue guards lag origin"),
        *GPU,
    ),
    view(
        "instruction_waits",
        "The wait counters that a mnemonic waits for, with a row for each GPU.",
        on_each_gpu(CounterWait),
        *described("y", CounterWait, "mnemonic counter operand mask origin"),
        *GPU,
        *described("y", CounterWait, "is_implied"),
    ),
]
