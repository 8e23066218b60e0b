"""The page of a builtin or an intrinsic."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple, TypedDict

from isa_db.errors import IsadbError
from isa_db.isa.builtins import (
    BUILTIN_PREFIX,
    INTRINSIC_PREFIX,
    Builtin,
    Link,
    builtin_named,
    builtin_names,
    builtins_calling,
    compiling_names,
    find_builtin,
    has_feature_of,
    links_of,
)
from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.definitions import processors, short_gpu_list
from isa_db.isa.gpus import Configuration
from isa_db.isa.presence import Presence

_NEAREST = 3


class Outcome(TypedDict):
    """What calls compile to on some GPUs. With several `instructions` that is a sequence, and it may be none."""

    conditions: list[str]  # the types, constants or kinds of arguments with which they do
    instructions: list[str]
    main: list[str]  # those of them that the call is there for
    gpus: list[str]
    wave: int | None  # where those GPUs give it in only one of their two wave sizes


class BuiltinTerm(NamedTuple):
    kind: str  # builtin or intrinsic
    name: str
    signature: str
    constant_arguments: list[int]  # counted from 1
    feature: str | None
    gpus: list[str]  # those on which a call compiles
    instructions: list[str]  # the main ones of all outcomes
    outcomes: list[Outcome]
    intrinsics: list[str]  # that a builtin calls
    builtins: list[str]  # that call an intrinsic
    note: str | None
    origin: str


def builtin_term(catalog: Catalog, gpu: Presence | None, text: str) -> BuiltinTerm:
    """Raises, with the cause and the nearest others, where a call does not compile for the GPU."""
    if not (name := find_builtin(catalog, text)):
        offer = _did_you_mean(text, builtin_names(catalog))
        raise IsadbError(f"isadb knows no builtin or intrinsic {text!r}{offer}")
    builtin, modes = builtin_named(catalog, name), _each_wave([gpu]) if gpu else _each_wave_of_every_gpu(catalog)
    outcomes = _outcomes(catalog, modes, name)
    if gpu and not outcomes and (elsewhere := builtin_term(catalog, None, name)).gpus:
        raise IsadbError(_why_not(catalog, gpu, builtin, elsewhere))
    having = {each for outcome in outcomes for each in outcome["gpus"]}
    return BuiltinTerm(
        kind=builtin.kind,
        name=name,
        signature=builtin.signature.replace(" (", f" {name}(", 1),
        constant_arguments=list(map(int, builtin.constant_arguments.split())),
        feature=builtin.feature,
        gpus=[each for each in processors(catalog) if each in having],
        instructions=list(dict.fromkeys(each.partition(" ")[0] for outcome in outcomes for each in outcome["main"])),
        outcomes=outcomes,
        intrinsics=builtin.intrinsics.split(),
        builtins=list(builtins_calling(catalog, name)),
        note=builtin.note,
        origin=builtin.origin,
    )


def code_text(outcome: Outcome) -> str:
    """Its instructions, in words."""
    main, every = outcome["main"], outcome["instructions"]
    if not every:
        return "no instruction, but for moves and waits"
    if main == every:
        return every[0] if len(every) == 1 else f"a sequence of {' '.join(every)}"
    others = " ".join(each for each in every if each not in main)
    return (
        f"{' and '.join(main)}, in a sequence with {others}"
        if main
        else f"{'a sequence of ' * bool(every[1:])}{others}"
    )


def _each_wave(presences: Iterable[Presence]) -> list[Configuration]:
    return list({(mode.processor, mode.wave): mode for each in presences for mode in each.configurations}.values())


@per_catalog
def _each_wave_of_every_gpu(catalog: Catalog) -> list[Configuration]:
    return _each_wave(Presence(catalog, name) for name in processors(catalog))


def _outcomes(catalog: Catalog, modes: Sequence[Configuration], name: str) -> list[Outcome]:
    """GPUs share an outcome where the same conditions give the same code, in the same wave sizes."""
    waves: dict[str, set[int]] = defaultdict(set)
    found: dict[tuple[tuple[str, ...], tuple[Link, ...]], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for mode in modes:
        waves[mode.processor].add(mode.wave or 0)
        by_condition: dict[str, list[Link]] = defaultdict(list)
        by_code: dict[tuple[Link, ...], list[str]] = defaultdict(list)
        for link in links_of(catalog, mode, name):
            by_condition[link.condition] += [link._replace(condition="")] if link.mnemonic else []
        for condition, links in by_condition.items():
            by_code[tuple(links)] += [condition] if condition else []
        for code, conditions in by_code.items():
            found[tuple(conditions), code][mode.processor].add(mode.wave or 0)
    outcomes = []
    for (cases, code), having in found.items():
        by_wave = defaultdict(list)
        for processor, own in having.items():
            by_wave[None if own == waves[processor] else min(own)].append(processor)
        texts, main = [_text(link) for link in code], [_text(link) for link in code if link.is_main]
        outcomes += [
            Outcome(conditions=list(cases), instructions=texts, main=main, gpus=gpus, wave=wave)
            for wave, gpus in by_wave.items()
        ]
    return outcomes


def _text(link: Link) -> str:
    return f"{link.mnemonic} ({link.extension})" if link.extension else link.mnemonic or ""


def _why_not(catalog: Catalog, gpu: Presence, builtin: Builtin, elsewhere: BuiltinTerm) -> str:
    mode = gpu.configurations[0]
    here = compiling_names(catalog, mode)
    others = f"It compiles for {short_gpu_list(catalog, elsewhere.gpus)}"
    if not here:
        return f"what {builtin.name} gives on {gpu.name} is unknown: {builtin.origin} does not know that GPU. {others}"
    if mode.processor in elsewhere.gpus:
        cause = f"it is not for wave{mode.wave}"
    elif builtin.feature and not has_feature_of(catalog, mode, builtin.name):
        cause = f"it needs the feature {builtin.feature.replace(',', ' with ')}, which clang does not give {gpu.name}"
    else:
        cause = "LLVM has no instruction for it there"
    prefix = BUILTIN_PREFIX if builtin.kind == "builtin" else INTRINSIC_PREFIX
    shorts = [each.removeprefix(prefix) for each in sorted(here) if each.startswith(prefix)]
    nearest = get_close_matches(builtin.name.removeprefix(prefix), shorts, _NEAREST)
    offer = f". Nearest in name on {gpu.name}: {', '.join(prefix + each for each in nearest)}" if nearest else ""
    return f"{builtin.name} does not compile for {gpu.name}: {cause}. {others}{offer}"


def _did_you_mean(text: str, names: Sequence[str]) -> str:
    """By the part after the prefix, since that makes all of them alike."""
    prefix = INTRINSIC_PREFIX if INTRINSIC_PREFIX in text else BUILTIN_PREFIX
    shorts = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
    nearest = get_close_matches(text.rpartition(prefix)[2], shorts, _NEAREST)
    return f"; did you mean {', '.join(prefix + each for each in nearest)}?" if nearest else ""
