"""Questions about occupancy, builtins, modifiers, descriptors, hardware registers and limits.

They have few shapes, so each is read from its plain words, all of which must be known here.
"""

import re

from isa_db.errors import IsadbError
from isa_db.isa.builtins import find_builtin, is_builtin_name
from isa_db.isa.hardware_names import hardware_names
from isa_db.query.english.question import Question, is_one_gpu
from isa_db.query.reading import Command, Reading
from isa_db.query.request import Request
from isa_db.query.tree import Node, comparisons, equals

_SMALL_WORDS = """; a an the what which how is are does do can will would i we my me it its there of on in for with and
    that to at per tell about explain describe show list give please get have has use uses using used amd amdgpu gpu"""
_OF_OCCUPANCY = "occupancy many waves wavefronts simd eu fit kernel if when theoretical max maximum each plus be"
_OF_BUILTINS = """builtin builtins intrinsic intrinsics clang llvm hip ir gives implement implements map maps mapped
    compile compiles lower lowers lowered generate generates generated emit emits produce produces become becomes
    correspond corresponds behind by into from should call instruction instructions opcode opcodes signature
    arguments feature need needs require requires support supports supported available gpus work works take takes"""
_OF_PAGES = """mean means meaning modifier modifiers control controls bit bits field fields layout flag value values
    descriptor resource register hardware rule rules bank banks restrictions constraints load loads store stores
    atomic atomics work works many where hint hints look like"""
_ASKS = {
    "what",
    "explain",
    "describe",
    "meaning",
    "fields",
    "layout",
    "bits",
    "rules",
    "restrictions",
    "how",
    "where",
    "count",
}
_UNITS = {
    "vgprs": r"(?:arch )?vgprs?|vector registers|registers",
    "agprs": r"agprs?|acc ?vgprs?",
    "sgprs": r"sgprs?|scalar registers",
    "lds": r"lds(?: size| usage)?|shared memory|local memory",
    "threads": r"threads|work[- ]?items|(?:work[- ]?group|block)(?: size|s)?",
}
_AMOUNT = r"(?P<number>\d{1,9}(?:\.\d{1,6})?) ?(?:(?P<kilo>ki?b?|kilobytes)\b|bytes\b|b\b)?"
_OTHER_NAMES = {
    "lds_alignment": "lds alignment",
    "lds_banks": "lds bank count",
    "lds_block": "lds granularity",
    "vopd": "dual issue",
}


def read_hardware(question: Question) -> Reading | None:
    gpus = question.meanings("GPU")
    settings = {text for word in question.words if word.has("GPU", "WAVE") for text in word.text.lower().split()}
    words = [text for text in map(str.lower, question.texts) if text not in settings]
    if reading := _read_builtin(question, words, gpus):
        return reading
    if question.wants_rows or len(gpus) > 1 or not all(map(is_one_gpu, gpus)):
        return None
    request = question.request(*gpus)
    if len(list(comparisons(request.where))) > 1:
        return None
    return _read_occupancy(question, words, request) or _read_page(question, words, request)


def _others(words: list[str], known: str) -> list[str]:
    return [word for word in words if word not in {*_SMALL_WORDS.split(), *known.split()}]


def _read_builtin(question: Question, words: list[str], gpus: list[Node]) -> Reading | None:
    """Which instruction implements X; which builtin gives v_X; what is X."""
    catalog, others = question.catalog, _others(words, _OF_BUILTINS)
    if len(others) != 1 or len(gpus) > 1:
        return None
    request = question.request(*gpus)
    if is_builtin_name(others[0]):
        name = find_builtin(catalog, others[0])
        if name and (question.wants_rows or not {"instruction", "instructions", "opcode", "opcodes"}.isdisjoint(words)):
            request = question.request(*gpus, equals("builtin", name))
            return Reading(
                catalog, Command.QUERY, (), request._replace(by_mnemonic=request.by_mnemonic or not question.wants_rows)
            )
        return Reading(catalog, Command.SHOW, (name or others[0],), request)
    asked = [field for field in ("builtin", "intrinsic") if field in words or f"{field}s" in words]
    instructions = question.meanings("INSTRUCTION")
    if asked and len(instructions) == 1 and not question.wants_rows:
        return Reading(catalog, Command.SHOW, (instructions[0].value,), request, asked[0])
    return None


def _read_occupancy(question: Question, words: list[str], request: Request) -> Reading | None:
    """The occupancy of 96 VGPRs and 32 KB of LDS, with a workgroup size of 256."""
    text, options = " ".join(words), {}
    if not re.search(r"occupancy|many wave", text) or not re.search(r"\b\d", text):
        return None
    for shape in (rf"\b{_AMOUNT} ?(?:of )?(?:UNIT)\b", rf"\b(?:UNIT) ?(?:of |is |= ?)?{_AMOUNT}(?: threads)?"):
        for option, units in _UNITS.items():
            if option not in options and (found := re.search(shape.replace("UNIT", units), text)):
                options[option] = float(found["number"]) * (1024 if found["kilo"] else 1)
                text = text.replace(found[0], " ", 1)
    text = re.sub(r"per (work[- ]?group|block|thread|lane|wave)", "", text)
    if _others(text.split(), _OF_OCCUPANCY) or any(number % 1 for number in options.values()):
        raise IsadbError(
            'ask as in "occupancy of 96 VGPRs, 16 KB of LDS and 256 threads on gfx1100", or see `isadb occupancy`'
        )
    if not list(comparisons(request.where)):
        raise IsadbError("occupancy differs between GPUs, so name one")
    arguments = (word for option, number in options.items() for word in (f"--{option}", str(int(number))))
    return Reading(question.catalog, Command.OCCUPANCY, tuple(arguments), request)


def _read_page(question: Question, words: list[str], request: Request) -> Reading | None:
    """What does sc0 do; the fields of a buffer descriptor; how many LDS banks."""
    if _ASKS.isdisjoint(words):
        return None
    names, text = hardware_names(question.catalog), f" {' '.join(words)} "
    phrases = {name.replace("_", " "): name for name in names} | {name: name for name in names}
    phrases |= {phrase: name for name, phrase in _OTHER_NAMES.items() if any(each.startswith(name) for each in names)}
    for phrase in sorted(phrases, key=len, reverse=True):
        found = re.search(rf" {re.escape(phrase)}(:\S+)? ", text) if phrase in text else None
        owners = " buffer image sampler mode status" if "_" in phrase else ""  # as in "num_records of a buffer"
        if found and not _others(text.replace(found[0], " ", 1).split(), _OF_PAGES + owners):
            is_plain_word = phrases[phrase] in ("buffer", "image", "lds") and {
                "descriptor",
                "resource",
                "modifier",
                "bit",
            }.isdisjoint(words)
            return (
                None
                if is_plain_word
                else Reading(question.catalog, Command.SHOW, (phrases[phrase] + (found[1] or ""),), request)
            )
    return None
